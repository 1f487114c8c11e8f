import hashlib
import importlib
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from headpose_lib.data.fetch.download import download, is_downloaded
from headpose_lib.data.fetch.sources import SOURCES, Remote
from headpose_lib.errors import HeadposeError

PICTURE = b"picture" + random.Random(0).randbytes(3 * 10**6)
FILES = {"AFLW2000/image00002.jpg": PICTURE, "AFLW2000/image00002.mat": b"labels"}
CUT = 1_200_000
ATTACHMENT = {"Content-Disposition": 'attachment; filename="set.zip"'}


@pytest.fixture
def archive(zipped):
    return zipped(FILES)


@pytest.fixture
def publish(monkeypatch):
    """Make a set one file at an address, and if its content is given, with that checksum."""

    def publish(content=None, url="https://publisher.invalid/set.zip", name="aflw2000"):
        checksum = content and f"sha256:{hashlib.sha256(content).hexdigest()}"
        files = (Remote("set.zip", url, checksum),)
        monkeypatch.setitem(SOURCES, name, replace(SOURCES[name], files=files))

    return publish


def start_of(request):
    return int(request.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))


def send_range(request, body, cut_at=None):
    start = start_of(request)
    span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"} if start else {}
    request.send(body[start:], 206 if start else 200, ATTACHMENT | span, cut_at)


def test_a_download_states_its_terms_and_happens_once(server, publish, archive, run, kept, data):
    publish(archive)
    server.answer = lambda request: request.send(archive)
    output = run("aflw2000").output
    assert "non-commercial" in output and "2 files" in output
    assert kept(data) == {f"aflw2000/{name}": content for name, content in FILES.items()}
    assert run("aflw2000").exit_code == 0 and download("aflw2000") == 2
    assert len(server.requests) == 1


BAD_ANSWERS = {
    "failed": lambda request, good: request.send(good, cut_at=900),
    "cut off or damaged": lambda request, good: request.send(good[:900]),
    "Bad CRC": lambda request, good: request.send(good.replace(b"picture", b"pixture", 1)),
    "wrong checksum": lambda request, good: request.send(good + b" "),
    "web page": lambda request, good: request.send(b"<!DOCTYPE html><p>Please sign in"),
    "404": lambda request, good: request.send(b"gone", 404),
    "none of the set's": lambda request, good: request.send(good.replace(b"AFLW", b"ELSE")),
}


@pytest.mark.parametrize("cause", BAD_ANSWERS)
def test_a_bad_download_says_why_and_can_be_repeated(
    server, publish, archive, run, kept, data, cause
):
    publish(archive if cause == "wrong checksum" else None)
    server.answer = lambda request: BAD_ANSWERS[cause](request, archive)
    result = run("aflw2000")
    assert result.exit_code == 1 and cause in result.output
    assert "by hand" in result.output and "publisher.invalid/set.zip" in result.output
    assert not any(kept(data).values()) and not (data / "aflw2000").exists()
    server.answer = lambda request: request.send(archive)
    assert run("aflw2000").exit_code == 0 and kept(data / "aflw2000") == FILES


def test_a_connection_that_keeps_breaking_is_resumed(server, publish, archive, kept, data):
    publish(archive)
    server.answer = lambda request: send_range(request, archive, cut_at=CUT)
    download("aflw2000")
    assert kept(data / "aflw2000") == FILES


def test_the_next_run_carries_on_from_what_arrived(server, publish, archive, kept, data):
    publish(archive)
    server.answer = lambda request: send_range(request, archive, cut_at=CUT)
    with pytest.raises(HeadposeError, match=r"set\.zip failed"):
        download("aflw2000", retries=0)
    assert not is_downloaded("aflw2000") and not (data / "aflw2000").exists()
    server.answer = lambda request: send_range(request, archive)
    download("aflw2000")
    assert 0 < start_of(server.requests[-1]) <= CUT and kept(data / "aflw2000") == FILES


def test_a_server_that_cannot_resume_is_asked_afresh(server, publish, archive, kept, data):
    publish(archive)
    server.answer = lambda request: request.send(
        archive, cut_at=CUT if len(server.requests) == 1 else None
    )
    download("aflw2000")
    assert kept(data / "aflw2000") == FILES


@pytest.mark.parametrize(
    ("name", "identity"),
    [
        ("aflw2000", ["0B7OEHD3T4eCkZXU4Zy1zZVgzUHc", "0-h0GyCbYRA67dgDbelEFxhA"]),
        ("300w-lp", ["0B7OEHD3T4eCkVGs0TkhUWFN6N1k", "0-WT5tO4TOCbNZY6r6z6WmOA"]),
    ],
)
def test_drive_is_asked_with_the_files_resource_key(server, run, name, identity):
    page = b'<p class="uc-error-subcaption">Too many users have viewed this file</p>'
    server.answer = lambda request: request.send(page, headers={"Content-Type": "text/html"})
    result = run(name)
    assert result.exit_code == 1 and "Too many users" in result.output
    query = parse_qs(urlsplit(server.requests[0].path).query)
    assert query["id"] + query["resourcekey"] == identity


def test_drives_warning_page_is_passed_without_the_users_cookies(
    server, publish, archive, kept, data, tmp_path, monkeypatch
):
    jar = tmp_path / "cookies.txt"
    cookies = "# Netscape HTTP Cookie File\n.google.com\tTRUE\t/\tFALSE\t4102444800\tSID\tmine\n"
    jar.write_text(cookies)
    monkeypatch.setattr(importlib.import_module("gdown.download"), "DEFAULT_COOKIES_FILE", str(jar))
    form = (
        b'<form id="download-form" action="https://drive.usercontent.google.com/download">'
        b'<input type="hidden" name="confirm" value="yes"></form>'
    )

    def drive(request):
        if request.path == "/download?confirm=yes":
            send_range(request, archive, cut_at=CUT)
        else:
            request.send(form, headers={"Content-Type": "text/html", "Set-Cookie": "NID=theirs"})

    publish(archive, url=SOURCES["aflw2000"].files[0].url)
    server.answer = drive
    download("aflw2000")
    assert kept(data / "aflw2000") == FILES and jar.read_text() == cookies
    assert not any("mine" in request.headers.get("Cookie", "") for request in server.requests)


def test_one_failure_does_not_stop_the_other_sets(server, publish, archive, run, kept, data):
    publish(url="https://publisher.invalid/gone.zip", name="muct")
    publish(archive)
    server.answer = lambda request: request.send(archive, 404 if "gone" in request.path else 200)
    result = run("muct", "aflw2000")
    assert result.exit_code == 1 and "Failed: muct (1 of 2" in result.stderr
    assert kept(data / "aflw2000") == FILES


def test_a_full_disk_names_the_file_and_the_next_set_is_tried(
    server, publish, archive, zipped, run, kept, data, small_disk
):
    small = zipped({"muct76-opencv.csv": b"points"})
    publish(small, url="https://publisher.invalid/small.zip", name="muct")
    publish(archive)
    server.answer = lambda request: request.send(small if "small" in request.path else archive)
    with small_disk():
        result = run("aflw2000", "muct")
    assert result.exit_code == 1 and str(data / ".downloads/aflw2000/set.zip") in result.stderr
    assert kept(data) == {"muct/muct-landmarks/muct76-opencv.csv": b"points"}


def test_runs_at_the_same_time_fetch_a_set_once(server, publish, archive, kept, data):
    publish(archive)
    server.answer = lambda request: request.send(archive)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(download, ["aflw2000"] * 4)) == [2] * 4
    assert len(server.requests) == 1 and kept(data / "aflw2000") == FILES


def test_a_download_replaces_an_import_and_keeps_the_users_files(
    server, publish, archive, zipped, run, kept, data, tmp_path
):
    (tmp_path / "reduced.zip").write_bytes(zipped(dict.fromkeys(FILES, b"smaller")))
    run("--from", tmp_path)
    (data / "aflw2000/notes.txt").write_bytes(b"mine")
    assert not is_downloaded("aflw2000")
    publish(archive)
    server.answer = lambda request: request.send(archive)
    download("aflw2000")
    assert is_downloaded("aflw2000") and kept(data / "aflw2000") == FILES | {"notes.txt": b"mine"}


def test_nothing_is_asked_for_offline_or_by_an_unknown_name(server, monkeypatch):
    with pytest.raises(HeadposeError, match="no set synthetic"):
        download("synthetic")
    monkeypatch.setenv("HEADPOSE_OFFLINE", "1")
    with pytest.raises(HeadposeError, match="HEADPOSE_OFFLINE"):
        download("yunet")
    assert not server.requests
