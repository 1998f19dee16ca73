import harness_kernel as hk
from support import furnished


def test_the_default_policy_has_no_gap():
    assert hk.floor_coverage(furnished()) == []


def test_a_rule_that_is_off_leaves_a_gap_in_every_shell():
    gaps = hk.floor_coverage(furnished('decisions.R01 = "off"'), ["claude"])
    assert {"Bash", "Monitor"} <= {gap.tool for gap in gaps}
    assert str(gaps[0]) == "claude: Bash: `sudo id`: expected deny, got allow"


def test_a_stricter_policy_has_no_gap():
    assert hk.floor_coverage(furnished('decisions.D05 = "deny"')) == []
