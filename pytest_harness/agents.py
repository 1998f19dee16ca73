"""A scripted agent."""
