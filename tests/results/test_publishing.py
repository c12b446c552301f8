import subprocess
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


def test_git_takes_no_private_file_and_a_users_own_rules_stay(tmp_path):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=tmp_path, text=True).splitlines()

    (tmp_path / ".gitignore").write_bytes(b"mine.txt")
    (tmp_path / ".gitattributes").write_bytes(b"* text=auto\r\n")
    names = ["a [1] #.csv", "figures/b c.svg", "result.json"]
    for _ in range(2):
        publish({tmp_path / name: b"x\n" for name in names}, [tmp_path / names[0]])
    (tmp_path / "mine.txt").touch()
    git("init", "-q")
    assert git("ls-files", "-o", "--exclude-standard") == [
        ".gitattributes",
        ".gitignore",
        *names[1:],
    ]
    kinds = [line.split()[-1] for line in git("check-attr", "text", *names, "mine.txt")]
    assert kinds == ["unset", "unset", "unset", "auto"]
    assert len((tmp_path / ".gitignore").read_bytes().splitlines()) == 2


def test_a_later_rule_of_the_users_lets_no_private_file_back_in(tmp_path):
    (tmp_path / ".gitignore").write_text("/audit.csv\n!*.csv\n")
    for _ in range(2):
        publish({tmp_path / "audit.csv": b"x\n"}, [tmp_path / "audit.csv"])
    assert (tmp_path / ".gitignore").read_text() == "/audit.csv\n!*.csv\n/audit.csv\n"
