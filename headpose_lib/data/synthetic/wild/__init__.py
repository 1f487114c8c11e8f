"""The set ``synthetic-wild``: heads with clutter, harsh light, glasses, beards and hands.

They are labelled as AFLW is, with 21 landmarks. ``landmarks`` is NaN where a point is behind the
head, long hair, dark glasses or a hand. The angles, ``completed`` and ``points68`` are exact.
The boxes are square and a little loose.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from headpose_lib.data.faces import Faces
from headpose_lib.data.sets.labels import posed_faces
from headpose_lib.data.splits import SPLITS
from headpose_lib.data.synthetic.posing import candid_angles
from headpose_lib.data.synthetic.wild.people import Person, numbered_person
from headpose_lib.data.synthetic.wild.photos import SCHEME, Photo, photograph

PHOTOS_EACH = 4
_QUEUE = 25  # people who take turns, so that the set's first faces are all of different people
_PHOTO = 2  # the last part of a seed, which keeps these draws apart from a person's


def wild_faces(
    count: int, split: str = "train", seed: int = 0, yaw: float = 90, size: int = 40
) -> Faces:
    """``count`` heads in random poses, up to ``yaw``. No two splits or seeds share a person.

    Each hundred faces show 25 people, four times each. A larger count starts with the same faces.
    """
    key = seed, SPLITS.index(split)
    numbers = _numbers(count)
    sittings = defaultdict(list)
    for index, number in enumerate(numbers):
        sittings[number].append(index)
    photos = {}
    for number, indices in sittings.items():
        person = numbered_person(number, size, crowd=key)
        for index in indices:
            rng = np.random.default_rng([*key, index, _PHOTO])
            photos[index] = photograph(person, candid_angles(yaw, rng), size, rng)
    people = [f"wild-{split}-{seed}-{number}" for number in numbers]
    return _faces(people, [photos[index] for index in range(count)])


def wild_people(count: int, split: str = "train", seed: int = 0, size: int = 40) -> list[Person]:
    """Who is in each of the same `wild_faces`."""
    numbers, crowd = _numbers(count), (seed, SPLITS.index(split))
    people = {number: numbered_person(number, size, crowd) for number in set(numbers)}
    return [people[number] for number in numbers]


def _numbers(count: int) -> list[int]:
    return [i // (_QUEUE * PHOTOS_EACH) * _QUEUE + i % _QUEUE for i in range(count)]


def render_wild_heads(angles: ArrayLike, person: int = 0, size: int = 80, scene: int = 0) -> Faces:
    """One person at each of the given (pitch, yaw, roll).

    ``scene`` chooses the backdrop, the light, the box's error and whether a hand is raised. They
    are the same at every pose.
    """
    sitter = numbered_person(person, size)
    photos = [
        photograph(sitter, pose, size, np.random.default_rng([person, scene, _PHOTO]))
        for pose in np.atleast_2d(angles)
    ]
    return _faces([f"wild-person-{person}"] * len(photos), photos)


def _faces(people: list[str], photos: list[Photo]) -> Faces:
    ids = [f"{person}-{index}" for index, person in enumerate(people)]
    images = [photo.image for photo in photos]
    angles = np.array([photo.angles for photo in photos])
    points68 = np.array([photo.points68 for photo in photos])
    landmarks = np.array([photo.landmarks for photo in photos])
    visible = np.array([photo.visible for photo in photos])
    faces = posed_faces("synthetic-wild", ids, people, images, angles, points68, truth="exact")
    return replace(
        faces,
        boxes=np.array([photo.box for photo in photos]),
        scheme=SCHEME,
        landmarks=np.where(visible[..., None], landmarks, np.nan),
        completed=landmarks,
    )
