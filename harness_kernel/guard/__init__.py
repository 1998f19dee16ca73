"""The guard: a policy, its rules and its plugins, put together to judge calls."""
