"""How a table's people are split, and how faces are held out."""

from dataclasses import replace

import numpy as np
import pytest

from headpose_lib.data.splits import SPLITS, hold_out, spare_for_calibration, split_by_name

PEOPLE = np.array([f"person {i}" for i in range(3000)])


def test_many_people_split_70_10_20():
    splits = split_by_name(PEOPLE)
    assert np.allclose([np.mean(splits == s) for s in SPLITS], [0.7, 0.1, 0.2], atol=0.02)


def test_a_split_depends_on_nobody_else():
    whole = split_by_name(PEOPLE)
    for some in (slice(40), slice(41), slice(None, None, -7)):
        assert np.array_equal(split_by_name(PEOPLE[some]), whole[some])


@pytest.mark.parametrize("count", range(2, 11))
def test_a_few_people_fill_every_split_that_they_can(count):
    for people in PEOPLE[: 50 * count].reshape(50, count):
        splits = split_by_name(np.repeat(people, 2))
        assert set(splits) == ({"train", "test"} if count == 2 else set(SPLITS))
        assert np.array_equal(splits[::2], splits[1::2])


def test_among_ten_people_a_newcomer_moves_only_a_stand_in():
    own_splits = split_by_name(PEOPLE)[:1100].reshape(100, 11)
    for people, own in zip(PEOPLE[:1100].reshape(100, 11), own_splits, strict=True):
        before, after = split_by_name(people[:10]), split_by_name(people)[:10]
        if set(own[:10]) == set(SPLITS):
            assert np.array_equal(before, after)
        assert np.count_nonzero(before != after) <= 2


@pytest.mark.parametrize(("count", "spared"), [(99, None), (100, 50), (400, 50)])
def test_faces_are_spared_for_calibration_only_from_enough(train, count, spared):
    faces = replace(train, groups=np.arange(400).astype(str))[:count]
    kept, held = spare_for_calibration(faces, seed=0)
    assert (held and len(held)) == spared and len(kept) == count - (spared or 0)


def test_holding_out_enough_faces_keeps_people_whole(train):
    kept, held = hold_out(replace(train, groups=np.arange(400) // 40), 0.1, fewest=50)
    assert len(held) == 80 and not set(kept.groups) & set(held.groups)
