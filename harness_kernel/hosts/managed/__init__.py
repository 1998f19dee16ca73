"""One profile, turned into each host's managed settings."""

from .adapter import Adapter, Draft, Lock
from .profile import Profile

__all__ = ["Adapter", "Draft", "Lock", "Profile"]
