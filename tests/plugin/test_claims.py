def test_claims_are_checked_only_when_configured(pytester):
    def floor(policy):
        pytester.makefile(".toml", harness=policy)
        return pytester.runpytest("--harness-floor", "-k", "claims[")

    pytester.makefile(".md", good="Codex is supported.", bad="Grok is\nsupported.", open="```")
    floor("").assert_outcomes()
    result = floor('checks.claims = ["*.md", "good.md", "gone/*.md"]')
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines_random(
        ["bad.md:1: *its tier is candidate*", "open.md:1: *never ends*", "*no file matches 'gone*"]
    )
