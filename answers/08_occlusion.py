"""Worked answers for notebook 08."""


def extra_loss(clean_a, covered_a, clean_b, covered_b):
    return (covered_b - clean_b) - (covered_a - clean_a)


ANSWERS = {
    # It never looks at the image.
    "08.1": "a",
    "08.2": extra_loss,
    # Black over the nose hides the feature that moves most, and adds false edges.
    "08.3": [4, 6, 0],
}
