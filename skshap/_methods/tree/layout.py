"""A forest with its players: what every tree solver starts from."""

from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from skshap._kernels.tree_layout import cast_roles
from skshap._kernels.tree_nodes import PAD, ROLE, Cast
from skshap._models.forest import FlatForest
from skshap._typing import Array


class Layout:
    """A ``Cast``, and the sizes that choose its solver."""

    def __init__(self, cast: Cast, bulks: Array) -> None:
        self.cast = cast
        #: For each tree, about the lines of its tables, and the number of its splits.
        self.bulks, self.sizes = bulks, cast.trees["stop"] - cast.trees["start"]
        self.depth = int(cast.trees["depth"].max(initial=0))
        self.width = int(cast.widths.max(initial=0))

    @classmethod
    def of(cls, forest: FlatForest, players: Array, n_players: int) -> Self:
        """Lay out a forest whose column ``j`` belongs to ``players[j]``."""
        nodes, words, trees, _ = forest
        roles = np.empty(len(nodes), ROLE)
        widths, bulks = np.zeros((2, len(trees)), np.int64)
        path = np.empty((trees["depth"].max(initial=0), 2), np.int64)
        cast_roles(nodes, trees, players.astype(np.int64), roles, path, widths, bulks)
        return cls(Cast(nodes, words, roles, trees, widths, n_players), bulks)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, which: Array) -> "Layout":
        return Layout(self.part(which), self.bulks[which])

    def part(self, which: slice | Array) -> Cast:
        """Give some of the trees as the kernels take them."""
        cast = self.cast
        return cast._replace(trees=cast.trees[which], widths=cast.widths[which])


@lru_cache(maxsize=8)
def beta_table(width: int) -> Array:
    """Tabulate ``a! b! / (a + b + 1)!`` at ``[PAD + a, PAD + b]``."""
    counts = np.arange(1.0, width + 2)
    return np.pad(special.beta(counts[:, None], counts), (PAD, 0))
