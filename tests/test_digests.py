"""Each way to a digest gives the same one."""

import hashlib

import pytest

from harness_kernel.model import digests


@pytest.mark.parametrize("size", [0, 100, 1 << 20])
@pytest.mark.parametrize("is_built_in", [True, False])
def test_it_is_sha256(monkeypatch, size, is_built_in):
    if not is_built_in:
        monkeypatch.setattr(digests, "_BUILT_IN", "_left_out")
    assert digests.sha256(b"a" * size) == hashlib.sha256(b"a" * size).digest()
