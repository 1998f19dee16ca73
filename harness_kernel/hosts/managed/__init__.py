"""One profile, turned into each host's managed settings."""

from .adapter import Adapter, Draft, Lock
from .profile import Profile
from .release import ReleaseError
from .rendering import Rendered, load_adapters, render

__all__ = [
    "Adapter",
    "Draft",
    "Lock",
    "Profile",
    "ReleaseError",
    "Rendered",
    "load_adapters",
    "render",
]
