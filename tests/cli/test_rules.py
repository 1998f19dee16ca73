import json


def test_it_lists_the_live_decisions(harness, repo):
    (repo / "harness.toml").write_text('decisions.R12 = "off"')
    lines = [line.split()[:2] for line in harness("rules")[1].splitlines()]
    assert ["R12:confirm-direct-push-protected-branch", "off"] in lines
    assert [[r["id"], r["decision"]] for r in json.loads(harness("rules", "--json")[1])] == lines


def test_it_shows_one_rule_with_its_examples(harness, repo):
    out = harness("rules", "R06")[1]
    assert out.startswith("R06:no-force-push: deny\n")
    assert "Fires on:\n  git push -f\n" in out


def test_an_unknown_id_suggests_the_nearest(harness, repo):
    status, _, err = harness("rules", "r06")
    assert status == 2
    assert "did you mean 'R06'?" in err
