"""The pytest plugin of harness-kernel. Its entry point is `pytest_harness.plugin`."""
