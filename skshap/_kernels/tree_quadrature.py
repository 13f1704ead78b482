"""Path-dependent values of trees of any depth, by quadrature.

For a player on a leaf's path, let ``z`` be the product of its cover shares and ``o``
be 1 if the row passes all its splits. With ``u(t) = o t + z (1 - t)``, a player's value
is the leaf's value times the integral over [0, 1] of ``(o - z) / u`` times the product
of all ``u``. That is a polynomial, so Gauss-Legendre with ``ceil(players / 2)`` points
is exact.

One walk serves all leaves. At a split, let ``u`` and ``z`` be its player's before the
split, and ``lean`` be the right share for rows that go left, minus the left share for
rows that go right, and 0 for rows that already failed the player. The children
multiply the product by ``left_share + lean t / u`` and ``right_share - lean t / u``.
With ``A`` the product down to the split and ``S`` a subtree's leaves summed with their
products from there on, the player gains ``lean * integral(z / u^2 A (S_left - S_right))``.
"""

from typing import Any

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import LANES, load, splat, store, where
from skshap._kernels.tree_nodes import lanes_of, split_rows
from skshap._typing import Array

# The rows of ``constants[level]``: t / u, weight z / u^2, and (1 - z) / u after each edge.
TILT, WEIGHT, GAIN = 0, 1, 2


@helper
def _lean(node: Any, passes: Array, vector: int) -> Any:
    right = where(lanes_of(passes, 2 * node.level + 1, vector), -node.left_share, 0.0)
    return where(lanes_of(passes, 2 * node.level, vector), node.right_share, right)


@helper
def _add_pairs(
    nodes: Array,
    roles: Array,
    i: int,
    rule: Array,
    n_points: int,
    n_vectors: int,
    passes: Array,
    constants: Array,
    terms: Array,
    seen: Array,
    out: Array,
    place: int,
) -> None:
    """Credit node i's ``terms``, times each earlier player's (o - z) / u, to the pair."""
    stride = out.shape[1]
    failed = n_vectors * n_points * LANES
    for v in range(n_vectors):
        gain = splat(0.0)
        for q in range(n_points):
            gain += load(terms, (v * n_points + q) * LANES) * rule[n_points, 2, q]
        store(terms, failed + v * LANES, gain)
    for slot in range(roles[i].n_slots):
        seen[slot] = slot == roles[i].slot
    while nodes[i].level:
        side, i = nodes[i].side, i - nodes[i].up
        if seen[roles[i].slot]:
            continue
        seen[roles[i].slot] = True
        level = nodes[i].level
        pair = (place + roles[i].player) * stride
        for v in range(n_vectors):
            gain = splat(0.0)
            for q in range(n_points):
                term = load(terms, (v * n_points + q) * LANES)
                gain += term * constants[np.uintp(level), np.uintp(GAIN + side), q]
            gain = where(
                lanes_of(passes, 2 * level + side, v),
                gain,
                load(terms, failed + v * LANES),
            )
            store(out, pair + v * LANES, load(out, pair + v * LANES) + 0.5 * gain)


@kernel
def integrate(
    nodes: Array,
    words: Array,
    roles: Array,
    trees: Array,
    widths: Array,
    n_players: int,
    pairs: bool,
    rule: Array,
    block: Array,
    n_rows: int,
    passes: Array,
    constants: Array,
    products: Array,
    terms: Array,
    seen: Array,
    out: Array,
) -> None:
    """Add a block's values to ``out[place, row]``.

    ``rule[n]`` holds the n points, their weights and ``-1 / (1 - t)``. The arrays from
    ``passes`` to ``seen`` are scratch. ``products`` has a place for each level and
    side, which holds a node's ``A`` on the way down and its ``S`` on the way up.
    """
    stride, room = out.shape[1], rule.shape[2]
    n_vectors = (n_rows + LANES - 1) // LANES
    for t in range(len(trees)):
        n_points = (widths[t] + 1) // 2
        area = n_vectors * n_points * LANES
        for at in range(0, area, LANES):
            store(products, at, 1.0)

        for first in range(trees[t].start, trees[t].stop):
            node, role = nodes[first], roles[first]
            level = np.intp(node.level)
            split_rows(node, role, words, block, n_rows, passes)
            for q in range(0, n_points, LANES):
                at = 4 * level * room + q
                point = load(rule, 3 * n_points * room + q)
                weight = load(rule, (3 * n_points + 1) * room + q)
                inverse = 1.0 / (point + role.share * (1.0 - point))
                store(constants, at + TILT * room, point * inverse)
                store(
                    constants,
                    at + WEIGHT * room,
                    weight * role.share * inverse * inverse,
                )
                if pairs:
                    for side in range(2):
                        z = role.share * (node.right_share if side else node.left_share)
                        gain = (1.0 - z) / (point + z * (1.0 - point))
                        store(constants, at + (GAIN + side) * room, gain)

            if node.left or node.right:
                own, below = (2 * level + node.side) * area, (2 * level + 2) * area
                left_share, right_share = node.left_share, node.right_share
                has_left, has_right = node.left != 0, node.right != 0
                for v in range(n_vectors):
                    lean = _lean(node, passes, v)
                    for q in range(n_points):
                        at = (v * n_points + q) * LANES
                        product = load(products, own + at)
                        tilt = lean * constants[np.uintp(level), TILT, q]
                        if has_left:
                            store(products, below + at, product * (left_share + tilt))
                        if has_right:
                            store(
                                products,
                                below + area + at,
                                product * (right_share - tilt),
                            )
                continue

            # Two leaves: finish this node, and every ancestor whose last split it is.
            i = first
            while True:
                node, level = nodes[i], np.intp(nodes[i].level)
                own, below = (2 * level + node.side) * area, (2 * level + 2) * area
                place = trees[t].output * n_players + roles[i].player
                column = (
                    place * n_players + roles[i].player if pairs else place
                ) * stride
                left_share, left_leaf, right_leaf = (
                    node.left_share,
                    node.left_value,
                    node.right_value,
                )
                has_left, has_right = node.left != 0, node.right != 0
                for v in range(n_vectors):
                    lean, gain = _lean(node, passes, v), splat(0.0)
                    for q in range(n_points):
                        at = (v * n_points + q) * LANES
                        left = (
                            load(products, below + at) if has_left else splat(left_leaf)
                        )
                        right = (
                            load(products, below + area + at)
                            if has_right
                            else splat(right_leaf)
                        )
                        gap = left - right
                        term = (
                            load(products, own + at)
                            * constants[np.uintp(level), WEIGHT, q]
                            * gap
                        )
                        gain += term
                        share = left_share + lean * constants[np.uintp(level), TILT, q]
                        store(products, own + at, right + share * gap)
                        if pairs:
                            store(terms, at, term * lean)
                    at = column + v * LANES
                    store(out, at, load(out, at) + lean * gain)
                if pairs:
                    _add_pairs(
                        nodes,
                        roles,
                        i,
                        rule,
                        n_points,
                        n_vectors,
                        passes,
                        constants,
                        terms,
                        seen,
                        out,
                        place * n_players,
                    )
                if level == 0 or (node.side == 0 and nodes[i - node.up].right):
                    break
                i -= node.up
