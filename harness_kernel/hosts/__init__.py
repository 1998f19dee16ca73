"""What the guard does in each host: the hook, its config, tiers and managed settings."""
