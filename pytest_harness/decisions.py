"""A scripted presenter."""
