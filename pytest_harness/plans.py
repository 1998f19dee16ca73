"""Plans.md."""
