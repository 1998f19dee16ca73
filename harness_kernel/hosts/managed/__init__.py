"""The adapters and the release check. `harness_kernel.managed` lists what is public."""

from .adapter import Adapter as Adapter
from .rendering import load_adapters as load_adapters
