"""Sample documents for the tests of decisions."""

DATABASE = {"id": "db", "question": "Which database?", "options": ["Postgres", "SQLite"]}

PACKET = {
    "schema_version": "1.0.0",
    "contract_version": "1.0.0",
    "plan_id": "plan-7",
    "task_id": "3.2",
    "scope": "Refuse expired tokens at login",
    "assumptions": [],
    "risk_level": "low",
    "acceptance_checks": ["pytest tests/test_login.py"],
    "rollback_plan": {
        "revert_commit_ready": True,
        "rollback_artifacts": {
            "revert_command": "git revert HEAD",
            "revert_branch": "revert/plan-7",
            "patch_bundle": "plan-7.patch",
        },
    },
}

CLARIFICATION = """\
schema_version: 1.0.0
status: draft
source_task: Add login
clarified_task: Add login by email
success_definition: A user can log in
task_input_hash: 0a1b2c3d4e5f6071
in_scope:
- login
out_of_scope: []
acceptance_checks_draft:
- the login test passes
assumptions:
- 'db: it has to be managed'
risk_level: med
unresolved_questions:
- Which database?
- Who owns the service?
clarification_rounds: 0
"""
