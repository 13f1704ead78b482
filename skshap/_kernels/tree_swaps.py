"""How a row's output changes when one player takes its values from another row."""

import numpy as np

from skshap._kernels.jit import kernel
from skshap._kernels.tree_nodes import goes_left
from skshap._typing import Array


@kernel
def add_swaps(
    nodes: Array,
    words: Array,
    trees: Array,
    own: Array,
    other: Array,
    players: Array,
    turns: Array,
    seen: Array,
    changes: Array,
) -> None:
    """Add each player's change to ``changes[row, player, output]``.

    Only a player on the row's own path can change its leaf, and only from the first
    split at which the ``other`` value turns off. ``players`` is -1 for features to
    leave alone. Scratch: ``turns`` (depth + 1,) and ``seen`` (players,), zeroed.
    """
    visit = 0
    for tree in trees:
        for row in range(len(own)):
            x, z = own[row], other[row]
            at, n_turns, step, left = tree.start, 0, 1, False
            while step:
                node = nodes[np.uintp(at)]
                feature = np.uintp(node.feature)
                left = goes_left(node, words, x[feature])
                turns[n_turns] = at
                n_turns += left != goes_left(node, words, z[feature])
                step = node.right + left * (node.left - node.right)
                at += step
            leaf = node.left_value if left else node.right_value
            visit += 1
            for turn in range(n_turns):
                at, step = turns[turn], 1
                player = players[nodes[at].feature]
                if player < 0 or seen[player] == visit:
                    continue
                seen[player] = visit
                while step:
                    node = nodes[np.uintp(at)]
                    feature = np.uintp(node.feature)
                    value = z[feature] if players[feature] == player else x[feature]
                    left = goes_left(node, words, value)
                    step = node.right + left * (node.left - node.right)
                    at += step
                new = node.left_value if left else node.right_value
                changes[row, player, tree.output] += new - leaf
