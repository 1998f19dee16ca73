"""Text to syntax tree. This package knows nothing of effects or rules."""
