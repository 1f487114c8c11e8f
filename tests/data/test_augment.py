import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from headpose_lib.data.augment.reposing import reposed
from headpose_lib.data.sets import things
from headpose_lib.data.splits import SPLITS
from headpose_lib.data.synthetic import render_heads
from headpose_lib.geometry import to_angles, to_rotation


@pytest.mark.parametrize("change", [[15, 0, 0], [-15, 0, 0], [0, 12, 0]])
def test_a_reposed_head_has_its_nose_where_a_really_turned_one_has(change):
    before = to_rotation([5, 20, 10])
    angles = [to_angles(before), to_angles(to_rotation(change) * before)]
    points, really = render_heads(angles, person=1, coefficients=np.zeros(10)).landmarks
    marked = np.zeros((152, 152), np.uint8)
    x, y = np.rint(points[30]).astype(int)
    marked[y - 2 : y + 2, x - 2 : x + 2] = 255
    image, moved = reposed(marked, points, before.as_matrix(), to_rotation(change).as_matrix())
    assert np.allclose(moved - moved.mean(axis=0), really - really.mean(axis=0), atol=0.1)
    assert np.linalg.norm(moved[30] - points[30]) > 8
    assert np.allclose(np.add(center_of_mass(image)[::-1], 0.5), moved[30], atol=2)


def test_of_the_publishers_whole_set_only_every_second_photo_is_used(data):
    (data / "things").mkdir()
    names = [f"n0{1000000 + 4000 * number}_a.JPEG" for number in range(1000)]
    for name in names:
        (data / "things" / name).touch()
    used = [p.name for split in SPLITS for p in things.animals(split) + things.objects(split)]
    assert sorted(used) == names[1::2]
