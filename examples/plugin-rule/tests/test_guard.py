def test_pip_is_seen_through_wrappers(guard):
    assert guard.check_command("bash -c 'cd api && nice pip install httpx'").rule == "acme:no-pip"


def test_built_in_rules_bind_to_our_generator(guard):
    verdict = guard.check_command("acme-gen schema.json -o .env")
    assert verdict.rule == "R03:no-bash-write-protected-paths"
