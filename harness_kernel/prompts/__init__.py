"""The prompt pack: one short contract for each seat. Those with front matter are also skills."""

from ..ports.prompt_files import skills
from .pack import contract, names

__all__ = ["contract", "names", "skills"]
