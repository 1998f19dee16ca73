"""Real agent CLIs, driven by a scripted model."""
