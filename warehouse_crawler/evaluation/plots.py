"""Draw what each policy finds against what it spends, in requests and in bytes."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, StrMethodFormatter

from warehouse_crawler.evaluation.measures import OMNISCIENT, Comparison, Curve

# Okabe and Ito's colours, with dashes as well, for readers who cannot tell colours apart.
_LINES = {
    "auer": ("#0072B2", "-"),
    "auer-plain": ("#56B4E9", "--"),
    "thompson": ("#009E73", "-"),
    "dom": ("#CC79A7", "--"),
    "bfs": ("#D55E00", "-"),
    "dfs": ("#E69F00", "-."),
    "random": ("#888888", "-"),
    OMNISCIENT: ("#000000", ":"),
}


def draw(comparison: Comparison, folder: Path, site: str) -> list[Path]:
    """Write the two plots, and return their paths."""
    runs, whole = comparison.runs, comparison.whole
    requests = _plot({p: [run.requests for run in runs[p]] for p in runs}, whole.all_requests, site)
    requests.axes[0].set(xlabel="Requests", ylabel="Data files")
    for axis in (requests.axes[0].xaxis, requests.axes[0].yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    volume = _plot({p: [run.volume for run in runs[p]] for p in runs}, whole.other_bytes, site)
    volume.axes[0].set(xlabel="Volume of everything but data files", ylabel="Volume of data files")
    for axis in (volume.axes[0].xaxis, volume.axes[0].yaxis):
        axis.set_major_formatter(EngFormatter("B"))
    paths = [folder / "requests.png", folder / "volume.png"]
    for figure, path in zip((requests, volume), paths, strict=True):
        figure.savefig(path, dpi=130)
    return paths


def _plot(curves: dict[str, list[Curve]], until: float, site: str) -> Figure:
    figure = Figure(figsize=(8.5, 5), layout="constrained")
    axes = figure.subplots()
    spent = np.linspace(0, max(until, 1), 1000)
    for policy, seeds in curves.items():
        got = np.array([curve.at(spent) for curve in seeds])
        colour, dashes = _LINES[policy]
        width, layer = (2.4, 3) if policy == "auer" else (1.3, 2)
        axes.plot(spent, got.mean(0), dashes, color=colour, label=policy, lw=width, zorder=layer)
        axes.fill_between(spent, got.min(0), got.max(0), color=colour, alpha=0.12, lw=0)
    axes.set_title(site, loc="left", parse_math=False)
    axes.set(xlim=(0, spent[-1]), ylim=(0, None))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, title="Mean and range\nover the seeds")
    return figure
