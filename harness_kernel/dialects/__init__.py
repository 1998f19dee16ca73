"""Each host's tool dialect. Every difference between hosts is data, in `hosts.toml`."""
