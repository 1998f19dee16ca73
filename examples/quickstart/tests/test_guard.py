from harness_kernel import Decision


def test_a_force_push_is_denied_however_it_is_spelt(guard):
    assert guard.check_command("git -C api push -f").rule == "R06:no-force-push"


def test_a_commit_message_is_just_text(guard):
    assert guard.check_command("git commit -m 'ban git push -f'").decision is Decision.ALLOW


def test_applied_migrations_stay_as_they_are(guard):
    verdict = guard.check("Edit", {"file_path": "migrations/applied/0001.sql"})
    assert verdict.decision is Decision.DENY
