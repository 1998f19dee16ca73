import pytest

import harness_kernel as hk
from harness_kernel.ports.files import write_atomically


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


def test_a_failure_names_the_file_and_leaves_no_draft(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(hk.ConfigError, match="folder: cannot write"):
        write_atomically(tmp_path / "folder", b"new")
    assert [entry.name for entry in tmp_path.iterdir()] == ["folder"]
