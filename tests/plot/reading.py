"""Reading back what a plot shows."""

import numpy as np
from matplotlib.colors import to_hex


def words(texts):
    return [text.get_text() for text in texts]


def names(ax):
    return words(ax.get_yticklabels())


def key(ax):
    return words(ax.get_legend().get_texts())


def dots(ax):
    """Return the round dots' points and colours, from left to right."""
    points = np.asarray(ax.collections[0].get_offsets())
    fills = np.array([to_hex(fill) for fill in ax.collections[0].get_facecolors()])
    order = np.argsort(points[:, 0])
    return points[order], fills[order]


def arrows(ax):
    """Return each arrow's tail and head."""
    return np.array([patch.get_xy()[[0, 2], 0] for patch in ax.patches])
