"""What goes into the book's pages. `make book-test` reads the built book in a browser."""

import os
import shutil

import nbformat

import book_pages
from run_course import current_runs

CHAPTER = "15_rotations.ipynb"
STORED = book_pages.ROOT / "notebooks" / CHAPTER


def chapter(pages, name=CHAPTER):
    return "\n".join(cell.source for cell in nbformat.read(pages / "notebooks" / name, 4).cells)


def test_a_chapter_shows_what_teaches_and_downloads_whole(tmp_path):
    book_pages.gather(tmp_path, runs={})
    text = chapter(tmp_path)
    assert "def slerp" in text and "Regression checks" not in text and "explore(between" not in text
    assert "[**slerp**](../docs/glossary.md#slerp)" in text
    assert (tmp_path / "downloads" / CHAPTER).read_bytes() == STORED.read_bytes()
    assert "class Camera" in (tmp_path / "headpose_lib/geometry/camera.py.md").read_text("utf-8")


def test_a_run_replaces_only_its_own_chapter_and_says_what_it_was(tmp_path):
    run = nbformat.read(STORED, 4)
    injected = nbformat.v4.new_code_cell("seed = 7", metadata={"tags": ["injected-parameters"]})
    run.cells.insert(2, injected)
    run.metadata["course_run"] = {"dataset": "/private/faces.csv", "seed": 7, "failed": True}
    nbformat.write(run, tmp_path / CHAPTER)
    book_pages.gather(pages := tmp_path / "pages", current_runs(tmp_path))
    text = chapter(pages)
    assert "faces.csv" in text and "seed 7" in text and "This run failed" in text
    assert "seed = 7" not in text and "/private" not in text
    assert len(list(pages.glob("notebooks/*.ipynb"))) == len(list(STORED.parent.glob("*.ipynb")))
    assert "was run on" not in chapter(pages, "16_cameras.ipynb")


def test_a_run_of_an_older_notebook_is_not_shown(tmp_path):
    shutil.copyfile(STORED, tmp_path / CHAPTER)
    assert list(current_runs(tmp_path)) == [CHAPTER]
    os.utime(tmp_path / CHAPTER, (0, 0))
    assert current_runs(tmp_path) == {}


def test_with_the_answers_removed_nothing_links_to_them(tmp_path, monkeypatch):
    (root := tmp_path / "course").mkdir()
    for name in ("book", "docs", "notebooks"):
        shutil.copytree(book_pages.ROOT / name, root / name, ignore=shutil.ignore_patterns("my_*"))
    for name in ("README.md", "CHANGELOG.md"):
        shutil.copy(book_pages.ROOT / name, root)
    monkeypatch.setattr(book_pages, "ROOT", root)
    book_pages.gather(tmp_path / "pages", runs={})
    text = chapter(tmp_path / "pages")
    assert "Worked solutions" in text and "../answers" not in text
