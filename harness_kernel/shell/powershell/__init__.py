"""PowerShell text to a syntax tree."""

from .statements import parse as parse
