"""The course's two diagrams."""

import matplotlib.pyplot as plt
import numpy as np

from headpose_lib.course.plots import COLOURS, panels


def three_approaches() -> None:
    """After Fig. 1 of Wang, Wu and Ji: three routes from an image to a pose."""
    routes = {
        "learning-based": ("image", "learned map", "pose"),
        "model-based": ("image", "detect\nlandmarks", "fit a\n3D model", "pose"),
        "combined": ("image", "probabilities\nfor landmarks", "fit a\n3D model", "pose"),
    }
    axes = panels(1, size=7.5, height=2.4)[0]
    for row, ((name, stops), colour) in enumerate(zip(routes.items(), COLOURS, strict=False)):
        axes.text(-0.35, row, name, ha="right", va="center", color=colour, weight="bold")
        axes.annotate("", (2.82, row), (0, row), arrowprops={"arrowstyle": "-|>", "color": colour})
        frame = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": colour}
        for x, stop in zip(np.linspace(0, 3, len(stops)), stops, strict=True):
            axes.text(x, row, stop, ha="center", va="center", bbox=frame)
    axes.set(xlim=(-1.3, 3.3), ylim=(2.5, -0.5))
    axes.set_axis_off()
    plt.show()


def rbm_graph() -> None:
    """After their Fig. 4: each visible unit is joined to every hidden unit, and no other."""
    axes, hidden = panels(1, size=6.5, height=2.3)[0], np.linspace(1, 7.5, 6)
    layers = {"landmarks $x$": np.arange(3.0), "image $I$": np.arange(4.5, 9)}
    for (name, units), colour in zip(layers.items(), COLOURS, strict=False):
        for unit in units:
            axes.plot(np.c_[np.full(6, unit), hidden].T, [0, 1], color=colour, lw=0.7, alpha=0.6)
        axes.plot(units, 0 * units, "o", ms=20, mfc="white", mec=colour, mew=2)
        axes.text(units.mean(), -0.35, name, ha="center", color=colour)
    axes.plot(hidden, np.ones(6), "o", ms=20, mfc="white", mec="black", mew=2)
    axes.text(hidden.mean(), 1.22, "hidden units $h$, each on or off", ha="center")
    axes.text(-0.1, 0.55, "$W^x$", color=COLOURS[0])
    axes.text(8.3, 0.55, "$W^I$", color=COLOURS[1])
    axes.set(ylim=(-0.45, 1.4))
    axes.set_axis_off()
    plt.show()
