def test_types_prompts_and_call_sites_agree(triad):
    assert triad.seats == ("fixer", "triager")
    assert not triad.errors, "\n".join(map(str, triad.errors))
