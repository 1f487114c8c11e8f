"""Read the files in ``results/`` and lay them out for a notebook."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from headpose_lib.course.plots import COLOURS, panels
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import ANGLES


def path(name: str) -> Path:
    """A results file, from the course's folder: the working folder or one above it."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (found := folder / "results" / name).exists():
            return found
    raise HeadposeError(f"There is no results/{name} here. Work inside the course's folder.")


def read(name: str) -> pd.DataFrame:
    """A table from ``results/``."""
    return pd.read_csv(path(f"{name}.csv"))


def paper_table(number: int) -> pd.DataFrame:
    """One table of Wang, Wu and Ji, as printed."""
    table = read("published/wang-wu-ji-2018")
    return table[table.table == number].drop(columns="table").dropna(axis=1, how="all")


def data_label(row: pd.Series) -> str:
    """A row's data set, named as a stand-in where it is one."""
    stand_in = row.get("stand_in")
    return (
        f"{row.dataset} (stand-in for {stand_in})"
        if isinstance(stand_in, str) and stand_in
        else row.dataset
    )


def layout(table: pd.DataFrame) -> pd.DataFrame:
    """A table of errors for reading: a block for each condition, and a row for each method."""
    shown = table.assign(data=table.apply(data_label, axis=1))
    keys = [key for key in ("data", "condition", "preset", "method") if key in shown]
    text = shown[[*ANGLES, "mean"]].map("{:.2f}".format).replace("nan", "–")
    if "low" in shown:
        text["95% interval"] = shown.low.map("{:.2f}".format) + shown.high.map(" to {:.2f}".format)
        text.loc[shown["mean"].isna(), "95% interval"] = "not applicable"
        shown.loc[shown.method == "mean-pose", "preset"] = "–"
    return text.set_index(pd.MultiIndex.from_frame(shown[keys]))


def verdicts(*tables: int) -> pd.DataFrame:
    """The paper's claims about some tables, with each preset's verdict and paired difference."""
    claims = read("claims").query("table in @tables")
    cells = claims.apply(
        "{0.verdict}: {0.advantage:+.2f} ({0.low:+.2f} to {0.high:+.2f})".format, axis=1
    )
    claims = claims.assign(cell=cells, data=claims.apply(data_label, axis=1))
    return claims.pivot_table("cell", ["data", "claim"], "preset", "first", sort=False)


def plot_errors(table: pd.DataFrame, title: str) -> None:
    """Each method's mean error with its 95% interval, in a panel for each condition."""
    blocks = table.dropna(subset="mean").groupby(["dataset", "condition"], sort=False)
    best = table.groupby(["method", "dataset", "condition"])["mean"].min().dropna()
    order = list(best.groupby("method").max().sort_values().index)
    grid = panels(
        len(blocks), size=7.6 / max(len(blocks), 1.3), height=3.3, sharex=True, sharey=True
    )
    for axes, (_, block) in zip(grid, blocks, strict=True):
        presets = block.groupby("preset") if "preset" in block else [("", block)]
        for preset, rows in presets:
            whiskers = [rows["mean"] - rows.low, rows.high - rows["mean"]]
            places, colour = rows.method.map(order.index), COLOURS[preset == "paper"]
            axes.errorbar(rows["mean"], places, xerr=whiskers, fmt="o", color=colour, label=preset)
        axes.set(
            title=f"{data_label(block.iloc[0])}\n{block.condition.iloc[0]}",
            xlabel="mean absolute error (°)",
        )
        axes.set_yticks(range(len(order)), order)
        axes.grid(alpha=0.3)
        axes.locator_params(axis="x", nbins=5)
    grid[0].set(xlim=(0, None), ylim=(len(order) - 0.5, -0.5))
    if "preset" in table:
        grid[0].figure.legend(
            *grid[0].get_legend_handles_labels(), title="preset", loc="outside right"
        )
    plt.suptitle(title)
    plt.show()


def plot_yaws(number: int) -> None:
    """A table's test faces by yaw, with their counts beside what the paper says of its own."""
    counts, ours = read("yaw-histograms").query("table == @number"), read(f"table-{number}")
    blocks = [b for _, b in counts.groupby(["dataset", "condition"], sort=False)]
    blocks = blocks[:1] if number <= 3 else blocks  # the other block has the same faces
    theirs = paper_table(number).drop_duplicates("dataset")
    grid = panels(
        len(blocks) + len(theirs), size=8.8 / (len(blocks) + len(theirs)), height=2.5, sharex=True
    )
    for axes, paper in zip(grid, theirs.itertuples(), strict=False):
        counted = f"{paper.training_faces:,} train, {paper.faces:,} test"
        axes.set(title=f"paper: {paper.dataset}\n{counted}", yticks=[], xlabel="yaw (°)")
        studio = paper.dataset in ("CAS-PEAL", "Multi-PIE")
        if studio:
            axes.plot(range(-45, 46, 15), [0.1] * 7, "v", color=COLOURS[1])
        axes.text(
            0, 0.5, "seven yaws;\ncounts not given" if studio else "yaws not given", ha="center"
        )
        axes.set(ylim=(0, 1))
    for axes, block in zip(grid[len(theirs) :], blocks, strict=True):
        first = block.iloc[0]
        row = ours[(ours.dataset == first.dataset) & (ours.condition == first.condition)].iloc[0]
        axes.bar(block.yaw, block.faces, 13)
        name = data_label(first).replace(" (", "\n(")
        axes.set(
            title=f"ours: {name}\n{row.training_faces:,} train, {row.faces:,} test",
            xlabel="yaw (°)",
        )
        axes.set(xticks=range(-90, 91, 45), xlim=(-100, 100), ylabel="test faces")
    plt.show()
