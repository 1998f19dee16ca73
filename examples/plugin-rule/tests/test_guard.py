def test_pip_is_seen_however_it_is_spelt(guard):
    guard.assert_denies("pip install httpx", rule="acme:no-pip", spellings=True)


def test_built_in_rules_bind_to_our_generator(guard):
    guard.assert_denies("acme-gen schema.json -o .env", rule="R03")
