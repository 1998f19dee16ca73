#!/usr/bin/env bash
# A typical home-made hook. Run pytest here to see what it gets wrong.
call=$(cat)
if grep -Eq 'git push.* (-f|--force)|rm -rf|sudo ' <<<"$call"; then
  echo "That command is not allowed." >&2
  exit 2
elif grep -q 'terraform destroy' <<<"$call"; then
  echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'
fi
exit 0
