from dataclasses import replace

import numpy as np
import pytest

from headpose_lib.caching import cached, fingerprint
from headpose_lib.methods import method_class


def test_different_values_have_different_fingerprints():
    long = np.zeros(5000)
    values = [
        *(None, "None", 1, "1", b"1", True, 1.5),
        *(["ab", "c"], ["a", "bc"], [["ab"], "c"], {"ab": "c"}, {"c": "ab"}),
        *(np.zeros((2, 3)), np.zeros((3, 2)), np.zeros((2, 3), np.int64)),
        # Printed, these two look the same.
        *({"weights": long}, {"weights": np.where(np.arange(5000) == 2500, 1e-30, long)}),
    ]
    assert len({fingerprint(value) for value in values}) == len(values)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ((1, 2), [np.int64(1), 2]),
        (np.arange(6).reshape(2, 3).T, np.array([[0, 3], [1, 4], [2, 5]])),
        (np.array(["a", "long"])[:1], np.array(["a"])),
    ],
)
def test_the_same_content_has_the_same_fingerprint(one, other):
    assert fingerprint(one) == fingerprint(other)


def test_settings_count_by_their_values():
    settings_for = method_class("ridge").settings_for
    assert fingerprint(settings_for()) == fingerprint(
        settings_for("paper", rbm="tuned", penalty=0.3)
    )
    assert fingerprint(settings_for()) != fingerprint(settings_for(penalty=0.31))


def test_faces_count_by_their_labels_and_pixels(held_out):
    faces = held_out[:3]
    images = [image.copy() for image in faces.images()]
    assert fingerprint(faces.with_images(images)) == fingerprint(faces)
    images[2][5, 5] ^= 1
    assert fingerprint(faces.with_images(images)) != fingerprint(faces)
    assert fingerprint(replace(faces, completed=faces.completed + 1)) != fingerprint(faces)


def test_a_file_counts_by_its_bytes_and_not_its_name_or_size(tmp_path):
    for name, content in {"a": b"one", "b": b"one", "c": b"two"}.items():
        (tmp_path / name).write_bytes(content)
    assert fingerprint(tmp_path / "a") == fingerprint(tmp_path / "b") != fingerprint(tmp_path / "c")


def test_a_value_whose_content_cannot_be_seen_is_refused():
    with pytest.raises(TypeError, match="function"):
        fingerprint(lambda: 1)


def test_a_result_is_computed_again_only_for_new_inputs_or_a_damaged_file(tmp_path):
    computed = []

    def square(number):
        def compute():
            computed.append(number)
            return {"square": np.array(number**2)}

        return cached(tmp_path, "square", [number], compute)["square"]

    assert [square(2), square(3), square(2)] == [4, 9, 4]
    assert computed == [2, 3]
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:50])
    assert [square(3), square(3)] == [9, 9]
    assert computed == [2, 3, 3]


def test_a_folder_that_cannot_be_written_still_gives_the_result(tmp_path):
    (tmp_path / "file").write_text("in the way")
    assert cached(tmp_path / "file", "one", [], lambda: {"one": np.array(1)})["one"] == 1
