from pathlib import Path

import pytest

from support import snapshot
from twowave.results.publishing import publish


def test_a_full_disk_names_the_file_and_leaves_everything_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    write = Path.write_bytes

    def until_full(path, content):
        write(path, content)
        if content == b"too much":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(ValueError, match="c/d cannot be written: No space"):
        publish({tmp_path / "a": b"new", tmp_path / "b/c/d": b"too much"})
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


def test_if_one_file_cannot_be_replaced_none_is(tmp_path, monkeypatch):
    for name in ("a", "open"):
        (tmp_path / name).write_bytes(b"old")
    before, replace = snapshot(tmp_path), Path.replace

    def unless_open(path, target):
        if target.name == "open":
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", unless_open)
    with pytest.raises(ValueError, match="open in another program"):
        publish({tmp_path / name: b"new" for name in ("a", "fresh/b", "open")})
    assert snapshot(tmp_path) == before and not (tmp_path / "fresh").exists()


def test_a_private_file_stays_private(tmp_path):
    publish({tmp_path / "a": b"one"}, private=[tmp_path / "a"])
    publish({tmp_path / "a": b"two"})
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
