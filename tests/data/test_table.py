import numpy as np
import pytest

from headpose_lib import HeadposeError
from headpose_lib.data import table as module
from headpose_lib.data.table import BOX, Table

CLEAN = "image,x0,y0,x1,y1\nphotos/José Müller.png,1.5,2,30.25,1240\nb.png,-3,4,50,60\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("1.5", "1,5").replace("30.25", "30,25")
FORMS = {
    "clean": CLEAN.encode(),
    "semicolons": SEMICOLONS.encode(),
    "thousands": SEMICOLONS.replace("1240", "1.240").encode(),
    "quoted thousands": CLEAN.replace("1240", '"1,240"').encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("/", "\\").replace("\n", "\r\n").encode("cp1252"),
    "capitals and spaces": CLEAN.replace("image,x0", "Image ,X0").replace(",", ", ").encode(),
    "title and gaps": ("Faces; week 3, batch 2\n\n" + CLEAN.replace("\n", "\n,,,,\n\n")).encode(),
    "separator line": ("sep=;\n" + SEMICOLONS).encode(),
    "extra columns": "".join(f"n,{line},note\n" for line in CLEAN.splitlines()).encode(),
    "true minus": CLEAN.replace("-3", "−3").encode(),
}


def read(tmp_path, content):
    (tmp_path / "faces.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return [(row.path("image"), row.numbers(BOX).tolist()) for row in Table(tmp_path / "faces.csv")]


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_reads_the_same(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == [
        (tmp_path / "photos/José Müller.png", [1.5, 2, 30.25, 1240]),
        (tmp_path / "b.png", [-3, 4, 50, 60]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        (b"\xef\xbb\xbf", "needs a header"),
        ("image\tx0\ty0\tx1\ty1\na.png\t1.240\t2\t1.480\t4\n", "fraction or over a thousand"),
        ("image,x,y,w,h\n", "lacks x0, y0, x1, y1"),
        ("image,x0,y0,x1,y1,X0\n", "column x0 twice"),
        ("image;x0;y0;x1;y1\na.png;1,240;2;3;4\n", "Line 2.*fraction or over a thousand"),
        ("image,x0,y0,x1,y1\na.png,1,5,2,30,40\n", "Line 2.*more cells"),
        ("image,x0,y0,x1,y1\n\na.png,1,two,3,4\n", "Line 3.*y0 is 'two'"),
        ("image,x0,y0,x1,y1\na.png,1_0,2,3,4\n", "not a number"),
        ('image,x0,y0,x1,y1\n"a.png,1,2,3,4\nb.png,1,2,3,4\n', "Line 2.*quote"),
        ('image,x0,y0,x1,y1,note\na.png,1,2,3,4,"oops\nb.png,1,2,3,4,\n', "Line 2.*quote"),
        (np.random.default_rng(0).bytes(3000), "needs a header"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_names_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(HeadposeError, match=message):
        read(tmp_path, content)


def test_a_note_may_run_over_lines(tmp_path):
    note = '"seen:\nhat, scarf, glasses, beard, mask"'
    content = f"image,x0,y0,x1,y1,note\na.png,1,2,3,4,{note}\nb.png,1,2,3,4,\n"
    assert [path.name for path, _ in read(tmp_path, content)] == ["a.png", "b.png"]


def test_a_table_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 10)
    with pytest.raises(HeadposeError, match="over the limit"):
        read(tmp_path, CLEAN)


@pytest.mark.parametrize("name", ["фото1.jpg", "2×2.jpg", "№5 €.jpg", "€.jpg", "charset=cp1252 é"])
def test_short_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    assert read(tmp_path, f"image,x0,y0,x1,y1\n{name},1,2,3,4\n")[0][0].name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
def test_one_name_at_the_end_of_a_long_table_decides_the_encoding(tmp_path, encoding):
    text = "image,x0,y0,x1,y1\r\n" + "a.png,1,2,3,4\r\n" * 9000 + "Françoise’s €.png,1,2,3,4\r\n"
    (path := tmp_path / "faces.csv").write_bytes(text.encode(encoding))
    assert module.read_text(path) == text
