"""One profile, turned into each host's managed settings."""

from .hosts.managed.adapter import Adapter, Draft, Lock
from .hosts.managed.profile import Profile
from .hosts.managed.release import ReleaseError
from .hosts.managed.rendering import Rendered, load_adapters, render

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
