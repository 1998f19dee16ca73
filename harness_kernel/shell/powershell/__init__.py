"""PowerShell text to a syntax tree."""

from .statements import parse

__all__ = ["parse"]
