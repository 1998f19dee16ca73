"""For each CLI: how to start it headless under our hook, and how to read its events."""

from collections.abc import Mapping

from .claude import Claude
from .codex import Codex
from .driver import Driver
from .gemini import Gemini

DRIVERS: Mapping[str, type[Driver]] = {driver.host: driver for driver in (Claude, Codex, Gemini)}
