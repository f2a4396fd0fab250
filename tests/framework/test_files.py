import os
import stat

import pytest

from hedgerow.errors import InputError
from hedgerow.files import require_replaceable, write_atomically

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


def is_greeting(path):
    return path.read_text(encoding="utf-8") == "hello"


@pytest.mark.parametrize("content", [None, b"", b"hello"])
def test_a_new_file_an_empty_one_and_a_commands_own_may_be_replaced(tmp_path, content):
    out = tmp_path / "out"
    if content is not None:
        out.write_bytes(content)
    assert require_replaceable(out, [tmp_path / "absent"], is_greeting) is None


@pytest.mark.parametrize("content", [b"hello, edited", b"\xff\xfe"])
def test_any_other_file_is_refused_unless_forced(tmp_path, content):
    out = tmp_path / "out"
    out.write_bytes(content)
    with pytest.raises(InputError, match="--force"):
        require_replaceable(out, [], is_greeting)
    require_replaceable(out, [], is_greeting, force=True)


@on_posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_refused_under_any_name(tmp_path, link):
    (tmp_path / "table").write_text("hello")
    link(tmp_path / "table", tmp_path / "alias")
    with pytest.raises(InputError, match="also an input"):
        require_replaceable(tmp_path / "alias", [tmp_path / "table"], is_greeting)


@on_posix
def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.write_text("old")
    private.chmod(0o600)
    link.symlink_to("private")
    write_atomically(link, "new")

    assert link.is_symlink()
    assert private.read_text() == "new"
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
