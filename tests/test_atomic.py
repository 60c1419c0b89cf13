from pathlib import Path

import pytest

from capsmodel.atomic import write_atomically


@pytest.mark.parametrize("name", ["folder", "file/below.zip"])
def test_a_write_error_names_the_file_that_was_asked_for_and_leaves_nothing(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(OSError) as caught:
        write_atomically(tmp_path / name, b"content")
    assert caught.value.filename == str(tmp_path / name)
    assert {path.name for path in tmp_path.rglob("*")} == {"folder", "file"}


def test_a_write_waits_for_a_reader_that_holds_the_file_as_on_windows(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def held(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    write_atomically(tmp_path / "file", b"new")
    assert ((tmp_path / "file").read_bytes(), refusals) == (b"new", [])
