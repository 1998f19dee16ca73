"""The self-audit: is this guard weaker than the one that `harness.lock` describes?"""

from .baseline import Baseline
from .comparison import audit

__all__ = ["Baseline", "audit"]
