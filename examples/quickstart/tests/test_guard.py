import pytest


def test_a_force_push_is_denied_however_it_is_spelt(guard):
    guard.assert_denies("git push -f", rule="R06", spellings=True)
    guard.assert_allows("git commit -m 'ban git push -f'")


@pytest.mark.harness_hosts
def test_applied_migrations_stay_as_they_are(guard):
    guard.assert_denies(("Edit", {"file_path": "migrations/applied/0001.sql"}))


@pytest.mark.harness_context(branch="release/2.4")
def test_a_push_to_a_release_needs_a_human(guard):
    guard.assert_asks("git push")
