"""The outside world. The pure core never imports this package."""
