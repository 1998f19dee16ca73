"""Literal shell-outs, reads, writes and deletes in inline Python and Node."""

from .calls import read_inline

__all__ = ["read_inline"]
