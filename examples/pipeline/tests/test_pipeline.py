import json
import subprocess

from pipeline import Team, handle


def test_a_fix_that_was_only_claimed_is_sent_back(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    cart = tmp_path / "cart.py"
    cart.write_text("total = price - tax\n")

    def triager(prompt):
        return json.dumps({"status": "success", "severity": "high", "suspects": ["cart.py"]})

    def fixer(prompt):
        if "cart.py: claimed, but it did not change" in prompt:
            cart.write_text("total = price + tax\n")
        return json.dumps({"status": "success", "changed_files": ["cart.py"]})

    team = Team({"triager": triager, "fixer": fixer}.get, tmp_path)
    assert handle("Totals are too low.", team) == ("cart.py",)
    assert cart.read_text() == "total = price + tax\n"
