"""Worked answers for notebook 11."""


def my_closest(patches, sites):
    # ‖y‖² is left out: it is the same for every site.
    return ((sites**2).sum(axis=1) - 2 * patches @ sites.T).argmin(axis=1)


ANSWERS = {
    # A Gaussian to the fourth power has a quarter of the variance.
    "11.1": "b",
    "11.2": my_closest,
    # 2d² = (110 − d)² + (30 − d)² at d = 46.4.
    "11.3": 47,
}
