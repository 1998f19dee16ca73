"""The contract triad."""
