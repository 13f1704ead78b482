"""A forest with its players: what every tree solver starts from."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from skshap._kernels.tree_layout import cast_roles
from skshap._kernels.tree_nodes import ROLE
from skshap._kernels.tree_pairs import PAD
from skshap._models.forest import FlatForest
from skshap._typing import Array


@dataclass(frozen=True)
class Layout:
    """Some of a forest's trees, with the roles of all its nodes."""

    nodes: Array
    words: Array
    roles: Array
    trees: Array
    #: The most players on a path of each tree.
    widths: Array
    n_players: int

    @classmethod
    def of(cls, forest: FlatForest, players: Array, n_players: int) -> Self:
        nodes, words, trees, _ = forest
        roles, widths = np.empty(len(nodes), ROLE), np.zeros(len(trees), np.int64)
        path = np.empty((trees["depth"].max(initial=0), 2), np.int64)
        cast_roles(nodes, trees, players.astype(np.int64), roles, path, widths)
        return cls(nodes, words, roles, trees, widths, n_players)

    def __len__(self) -> int:
        return len(self.trees)

    def __getitem__(self, which: slice | Array) -> "Layout":
        trees, widths = self.trees[which], self.widths[which]
        return Layout(self.nodes, self.words, self.roles, trees, widths, self.n_players)

    @property
    def sizes(self) -> Array:
        """The number of splits in each tree."""
        return self.trees["stop"] - self.trees["start"]

    @property
    def depth(self) -> int:
        return int(self.trees["depth"].max())

    @property
    def width(self) -> int:
        return int(self.widths.max())


@lru_cache(maxsize=8)
def beta_table(width: int) -> Array:
    """Tabulate ``a! b! / (a + b + 1)!`` at ``[PAD + a, PAD + b]``."""
    counts = np.arange(1.0, width + 2)
    return np.pad(special.beta(counts[:, None], counts), (PAD, 0))
