"""Drawing a subject's samples as a graph."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from coupdate.errors import FailureToAcquire
from coupdate.report.plotting import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    Colours,
    as_percent,
    finish,
    panels,
)
from coupdate.report.results import select
from coupdate.samples.images import load_image

CLUSTER_COLOURS = np.array([BLUE, ORANGE, GREEN, RED, PINK, SKY])
THUMBNAIL_POINTS = 24


@dataclass(frozen=True)
class Example:
    title: str
    nodes: pd.DataFrame
    edges: pd.DataFrame
    admissions: pd.DataFrame
    images: dict[str, str]
    """The folder of each view whose samples are to be shown as thumbnails."""


def draw_degrees(nodes: pd.DataFrame, colours: Colours) -> Figure:
    """For each view, a histogram of how many other samples each sample is joined to."""
    figure, ((ax,),) = panels(1, 1, height=2.4)
    edges = np.linspace(-0.5, nodes["degree"].max() + 0.5, min(nodes["degree"].max(), 60) + 2)
    for view, degrees in nodes.groupby("view", sort=False)["degree"]:
        shares = np.histogram(degrees, edges)[0] / len(degrees)
        ax.stairs(shares, edges, label=view, color=colours[view], linewidth=1.5)
    ax.set_ylabel("Share of samples")
    as_percent(ax.yaxis)
    return finish(figure, "Samples joined to")


def draw_clusters(examples: list[Example]) -> Figure:
    """A graph for each view and example subject, with the samples coloured by their cluster."""
    views = examples[0].nodes["view"].unique()
    figure, axes = panels(len(views), len(examples), height=4 if examples[0].images else 2.2)
    for column, example in zip(axes.T, examples, strict=True):
        for ax, view in zip(column, views, strict=True):
            nodes, edges = select(example.nodes, view=view), example.edges
            links = (
                select(edges, view=view)[["one", "other"]].to_numpy()
                if len(edges)
                else np.empty((0, 2), int)
            )
            places = _spring_layout(len(nodes), links)
            faintness = min(0.7, 15 / np.sqrt(len(links) + 1) / 2)
            ax.add_collection(
                LineCollection(list(places[links]), colors=GREY, linewidths=0.5, alpha=faintness)
            )
            _draw_nodes(ax, places, nodes, example.images.get(view))
            best = places[(nodes["enrolment_rank"] == 1).fillna(False).to_numpy(bool)]
            ax.scatter(
                *best.T,
                marker="*",
                s=130,
                color="gold",
                edgecolors="black",
                linewidths=0.6,
                zorder=9,
            )
            ax.set(title=f"{view}: subject {example.title}")
            ax.set_axis_off()
    return figure


def draw_virtual_paths(example: Example) -> Figure:
    """One run of co-update: a lane for each view, and a line from each sample to its voucher."""
    figure, ((ax,),) = panels(1, 1, height=2.2)
    figure.set_figwidth(9.6)
    views, admitted = (
        list(example.nodes["view"].unique()),
        example.admissions.sort_values("submitted"),
    )
    step = {
        (row.view, row.sample): index for index, row in enumerate(admitted.itertuples(), start=1)
    }
    for row in admitted.itertuples():
        start = (
            step.setdefault((row.vouching_view, row.vouched_by), -1),
            views.index(row.vouching_view),
        )
        end = step[row.view, row.sample], views.index(row.view)
        ax.plot(*zip(start, end, strict=True), color=GREY, linewidth=0.7)
    for lane, view in enumerate(views):
        nodes = select(example.nodes, view=view)
        nodes = nodes[[(view, sample) in step for sample in nodes["sample"]]]
        places = np.array([(step[view, sample], lane) for sample in nodes["sample"]]).reshape(-1, 2)
        _draw_nodes(ax, places, nodes, example.images.get(view))
    ax.set(title=f"Subject {example.title}", yticks=[0, 1], yticklabels=views, ylim=(-0.3, 1.3))
    ax.set_xlabel("Order of admission (the first templates are on the left)")
    ax.grid(False)
    return figure


def _draw_nodes(ax: Axes, places: np.ndarray, nodes: pd.DataFrame, folder: str | None) -> None:
    isolated = nodes["degree"].to_numpy() == 0
    colours = np.where(isolated, GREY, CLUSTER_COLOURS[nodes["cluster"] % len(CLUSTER_COLOURS)])
    fills = np.where(isolated, "white", colours)
    ax.scatter(
        places[:, 0],
        places[:, 1],
        s=np.clip(1500 / max(len(nodes), 1), 8, 40),
        c=fills,
        edgecolors=colours.tolist(),
        zorder=3,
    )
    for place, sample, colour in (
        zip(places, nodes["sample"], colours, strict=True) if folder else []
    ):
        with suppress(FailureToAcquire, OSError):
            image = load_image(Path(str(folder), sample))
            thumbnail = OffsetImage(image, zoom=THUMBNAIL_POINTS / max(image.shape), cmap="gray")
            ax.add_artist(AnnotationBbox(thumbnail, place, pad=0.1, bboxprops={"color": colour}))


def _spring_layout(count: int, links: np.ndarray) -> np.ndarray:
    """[node, (x, y)]. The energy method's gravity keeps separate clusters in view."""
    graph = nx.empty_graph(count)
    graph.add_edges_from(links.tolist())
    return np.array(list(nx.spring_layout(graph, seed=0, method="energy", gravity=8).values()))
