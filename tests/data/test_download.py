import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from headpose_lib.app.download_cli import main
from headpose_lib.data.fetch.sources import SOURCES, Remote

FILES = {"AFLW2000/image00002.jpg": b"picture" * 500, "AFLW2000/image00002.mat": b"labels"}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def kept(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in files if p.name != ".downloaded"
    }


@pytest.fixture
def publish(monkeypatch):
    """Serve one body on this machine as AFLW2000's archive. Returns the list of requests."""
    state, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(state["status"])
            self.send_header("Content-Length", str(state["length"]))
            self.end_headers()
            self.wfile.write(state["body"])

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("HEADPOSE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def serve(body, checksum=None, length=None, status=200):
        state.update(body=body, length=length or len(body), status=status)
        remote = Remote("set.zip", f"http://127.0.0.1:{server.server_port}/set.zip", checksum)
        monkeypatch.setitem(SOURCES, "aflw2000", replace(SOURCES["aflw2000"], files=(remote,)))
        return requests

    yield serve
    server.shutdown()
    server.server_close()


GOOD = zipped(FILES)
CHECKSUM = f"sha256:{hashlib.sha256(GOOD).hexdigest()}"


def test_a_download_states_its_terms_and_happens_once(publish, data):
    requests = publish(GOOD, CHECKSUM)
    assert "non-commercial" in run("aflw2000").output
    assert kept(data / "aflw2000") == FILES
    assert run("aflw2000").exit_code == 0 and len(requests) == 1


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        ({"body": GOOD[:900], "length": len(GOOD)}, "failed"),
        ({"body": GOOD[:900]}, "cut off or damaged"),
        ({"body": GOOD.replace(b"picture", b"pixture", 1)}, "cut off or damaged"),
        ({"body": GOOD + b" ", "checksum": CHECKSUM}, "wrong checksum"),
        ({"body": b"<!DOCTYPE html><p>Too large to scan"}, "web page"),
        ({"body": b"gone", "status": 404}, "404"),
        ({"body": zipped({"other.txt": b""})}, "none of the set's files"),
    ],
)
def test_a_bad_download_leaves_nothing_and_can_be_repeated(publish, data, served, cause):
    publish(**served)
    result = run("aflw2000")
    assert result.exit_code == 1 and cause in result.output
    assert "by hand" in result.output and "/set.zip" in result.output
    assert not kept(data) and not (data / "aflw2000").exists()
    publish(GOOD, CHECKSUM)
    assert run("aflw2000").exit_code == 0 and kept(data / "aflw2000") == FILES


def test_archives_and_unpacked_folders_import_alike(data, tmp_path):
    (tmp_path / "renamed.zip").write_bytes(zipped({"top/AFLW2000/image00002.mat": b"labels"}))
    (tmp_path / "AFLW2000").mkdir()
    (tmp_path / "AFLW2000/image00002.jpg").write_bytes(FILES["AFLW2000/image00002.jpg"])
    assert run("--from", tmp_path).exit_code == 0
    assert kept(data / "aflw2000") == FILES


def test_no_member_lands_outside_its_place(data, tmp_path):
    with tarfile.open(tmp_path / "muct.tar.gz", "w:gz") as archive:
        for name in ("../../escaped.txt", f"{tmp_path}/absolute.txt", "../../jpg/i000qa-fn.jpg"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
        link = tarfile.TarInfo("jpg/i000qb-fn.jpg")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
    run("--from", tmp_path / "muct.tar.gz")
    assert list(kept(data)) == ["muct/jpg/i000qa-fn.jpg"]
    assert list(kept(tmp_path)) == ["muct.tar.gz"] and not (data.parent / "escaped.txt").exists()


def test_an_import_never_replaces_a_different_copy(data, tmp_path):
    (tmp_path / "a.zip").write_bytes(GOOD)
    (tmp_path / "b.zip").write_bytes(zipped(dict.fromkeys(FILES, b"smaller")))
    assert [run("--from", tmp_path / "a.zip").exit_code for _ in range(2)] == [0, 0]
    assert "do not mix" in run("--from", tmp_path / "b.zip").output
    assert kept(data / "aflw2000") == FILES


def test_a_wrong_file_is_refused_with_its_cause(data, tmp_path):
    (tmp_path / "yunet_n_320_320.onnx").write_text("not the detector")
    assert "checksum" in run("yunet", "--from", tmp_path).output
    assert "no files of muct" in run("muct", "--from", tmp_path).output
    assert not kept(data)


def test_a_folder_may_hold_other_junk_but_not_two_copies(data, tmp_path):
    (tmp_path / "a.zip").write_bytes(GOOD)
    (tmp_path / "b.zip").write_bytes(zipped(dict.fromkeys(FILES, b"smaller")))
    assert "do not mix" in run("--from", tmp_path).output and not kept(data)
    (tmp_path / "b.zip").write_text("junk")
    assert "Passing over" in run("--from", tmp_path).output and kept(data / "aflw2000") == FILES
