"""Worked answers for notebook 08."""


def extra_loss(clean_a, covered_a, clean_b, covered_b):
    return (covered_b - clean_b) - (covered_a - clean_a)


ANSWERS = {
    # It never looks at the image.
    "08.1": "a",
    "08.2": extra_loss,
    # White over the mouth hides a feature that moves with pitch, and adds false edges.
    "08.3": [16, 32, 255],
}
