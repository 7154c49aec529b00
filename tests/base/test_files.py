import json
import os

import pytest

import factored as ff
from factored.base.files import atomic_path, write_text
from factored.gallery import database

DATABASE = database("two-bits")
RESULT = ff.infer(DATABASE)
WRITERS = {
    "database": DATABASE.save,
    "certificate": RESULT.certificate.save,
    "picture": lambda path: ff.draw.order(RESULT, path=path),
}
OTHER_FILES = [
    "my notes",
    "A,B\n0,1\n",
    '[project]\nname = "x"\n',
    json.dumps(RESULT.to_dict()),
    "\0\1\2",
]


@pytest.mark.parametrize("old", WRITERS)
@pytest.mark.parametrize("new", WRITERS)
def test_a_file_is_replaced_only_by_one_of_its_kind(tmp_path, old, new):
    path = tmp_path / "file.svg"
    WRITERS[old](path)
    before = path.read_bytes()
    if old == new:
        WRITERS[new](path)
    else:
        with pytest.raises(ff.InputError, match=f"it holds a {old}"):
            WRITERS[new](path)
        assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", OTHER_FILES, ids=lambda content: repr(content[:10]))
@pytest.mark.parametrize("kind", ["database", "certificate"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, kind, content):
    (path := tmp_path / "file").write_text(content, "utf-8")
    with pytest.raises(ff.InputError, match=f"something other than a {kind}"):
        WRITERS[kind](path)
    assert path.read_text("utf-8") == content


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("database", ""),
        ("database", "\ufeff[variables]\r\nX = [0, 1]\r\n"),
        ("database", "# mine\nvariables = { X = [0, 1] }"),
        ("certificate", json.dumps(RESULT.certificate.to_dict(), sort_keys=True)),
    ],
    ids=["empty", "from Windows", "inline", "sorted"],
)
def test_an_empty_or_reformatted_file_is_replaced(tmp_path, kind, content):
    (path := tmp_path / "file").write_text(content, "utf-8")
    WRITERS[kind](path)
    WRITERS[kind](tmp_path / "fresh")
    assert path.read_bytes() == (tmp_path / "fresh").read_bytes()


@pytest.mark.parametrize("kind", WRITERS)
def test_a_write_protected_file_stays_even_for_the_superuser(tmp_path, kind):
    (path := tmp_path / "file.svg").touch(0o444)
    (link := tmp_path / "link.svg").symlink_to(path)
    for name in (path, link):
        with pytest.raises(ff.InputError, match="write-protected"):
            WRITERS[kind](name)
    assert path.read_bytes() == b""


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    write_text(path := tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ff.InputError, match="file: cannot write the file: No space left"):
        write_text(path, "new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_an_interruption_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "file") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_loop_of_links_is_no_crash(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    with pytest.raises(ff.InputError, match="cannot write"):
        write_text(tmp_path / "loop" / "file", "text")
