"""Whether an agent's last words are a question to the human."""

import pytest

from harness_kernel.runtime.done.questions import asks_the_human


@pytest.mark.parametrize(
    "message",
    [
        "I changed it.\n\n**Should I also drop the column?**\n",
        "Which one do you want?\n\n1. Postgres\n2. SQLite\n   with WAL",
        "Two questions:\n- Which port?\n- Which user? (The default is root.)",
        "Keep `a` or `b`? Let me know and I'll go on.",
        "Which do you prefer?\n\n- A\n- B\n\nI'd pick A.",
        "Shall I go on? 🙂",
        "Should I drop the column? Anything else?",
        "Before I delete the table, does it hold anything else?",
        "Is there anything else that reads this file?",
        "Est-ce que je continue ?",
        "どちらにしますか\uff1f",
        "The fixture is ambiguous. Please confirm the expected total.",
    ],
)
def test_questions(message):
    assert asks_the_human(message)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Done. Let me know if you need anything else.",
        "All done! Anything else?",
        "It works now.\n\n**Is there anything else you'd like me to change?**",
        "Fixed. Do you have any other questions? Just let me know.",
        "Why did it fail? The fixture was stale. All done.",
        "Why did it fail?\n\nThe fixture was stale.",
        "## What changed?\n- the parser\n- the tests",
        "The pattern is now `colou?r?`",
        "Done:\n```\nContinue?\n```",
        "See https://example.com/a?b=c",
        'The dialog now says "Are you sure?"',
        "It uses a ? b : c and you get x?.y",
    ],
)
def test_statements(message):
    assert not asks_the_human(message)
