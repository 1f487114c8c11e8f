import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from headpose_lib.writing import replacing, write_new

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")


def test_a_failure_names_the_file_and_keeps_the_old_one(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match=r"No space.*a\.txt"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@posix
def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "a.txt").touch(0o600)
    (link := tmp_path / "link.txt").symlink_to(path)
    with replacing(link) as partial:
        partial.write_text("new")
    assert path.read_text() == "new" and stat.S_IMODE(path.stat().st_mode) == 0o600


@posix
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool, replacing(pipe) as partial:
        assert partial.is_fifo()
        pool.submit(partial.write_text, "new")
        assert pipe.read_text() == "new"


def test_writers_at_once_each_get_their_own_name(tmp_path):
    def write(number):
        return write_new(tmp_path, map(str, range(99)), bytes([number]))

    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(write, range(40)))
    assert [path.read_bytes()[0] for path in paths] == list(range(40))
    assert sorted(tmp_path.iterdir()) == sorted(paths)
