"""The prompt pack: one short contract for each seat. Those with front matter are also skills."""

from .pack import contract, names, skills

__all__ = ["contract", "names", "skills"]
