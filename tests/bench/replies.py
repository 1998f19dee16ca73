"""Time `parse_reply` on hostile replies of 256 KiB and 1 MiB. Linear cost is a ratio near 4.

python tests/bench/replies.py
"""

import sys
import time
from contextlib import suppress

from harness_kernel.contracts import BuildOutput, ReplyError, parse_reply

SMALL, LARGE = 2**18, 2**20
WORST_RATIO = 8  # quadratic cost would give 16
REPORT = '{"status": "success"}'

#: A start, a piece that repeats, and an end. `NNNNNN` counts up.
REPLIES = {
    "prose": ("", "All of it is done. ", REPORT),
    "braces": ("", "{", ""),
    "braces in prose": ("", "{x ", REPORT),
    "runs of brackets": ("", "[" * 100 + "x", REPORT),
    "open keys": ("", '{"', ""),
    "unclosed objects": ("", '{"a": 1`', REPORT),
    "broken objects": ("", '{"a",}\n', REPORT),
    "other objects": ("", '{"a": 1}', REPORT),
    "drafts": ("", REPORT, ""),
    "open quotes": ("{'a': ", " '\\", ""),
    "backslashes": ("{", "\\", ""),
    "white space": ("", " ", '"status"'),
    "open reasoning": ("", "<think>", ""),
    "broken drafts in reasoning": ("", '<think>{"a": "</think>', REPORT),
    "a long string": ('{"status": "success", "summary": "', "{`\\n", '"}'),
    "wrong items": ('{"status": "success", "artifacts": [', "1, ", "1]}"),
    "unknown keys": ("{", '"kNNNNNN": 1, ', '"status": "success"}'),
}


def reply_of(size, start, piece, end):
    pieces = (piece.replace("NNNNNN", f"{n:06}") for n in range(size // len(piece)))
    return start + "".join(pieces) + end


def seconds(reply):
    began = time.process_time()
    with suppress(ReplyError):
        parse_reply(reply, BuildOutput)
    return time.process_time() - began


def main():
    worst = 0
    for name, parts in REPLIES.items():
        replies = [reply_of(size, *parts) for size in (SMALL, LARGE)]
        small, large = (min(seconds(reply) for _ in range(3)) for reply in replies)
        worst = max(worst, large / small)
        print(f"{name:28} {large * 1000:7.1f} ms at 1 MiB   ratio {large / small:4.1f}")
    print(f"worst ratio {worst:.1f}; at most {WORST_RATIO} is allowed")
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
