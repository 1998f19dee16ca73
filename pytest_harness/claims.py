"""Support claims."""
