"""The adapters and the release check. `harness_kernel.managed` lists what is public."""

from .adapter import Adapter as Adapter
from .profile import Profile as Profile
from .release import ReleaseError as ReleaseError
from .rendering import Rendered as Rendered
from .rendering import load_adapters as load_adapters
from .rendering import render as render
