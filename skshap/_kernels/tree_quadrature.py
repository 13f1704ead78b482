"""Path-dependent values of trees of any depth, by quadrature.

For a player on a leaf's path, let ``z`` be the product of its cover shares and ``o``
be 1 if the row passes all its splits. With ``u(t) = o t + z (1 - t)``, a player's value
is the leaf's value times the integral over [0, 1] of ``(o - z) / u`` times the product
of all ``u``. That is a polynomial, so Gauss-Legendre with ``ceil(players / 2)`` points
is exact. A pair of players takes the factor ``(o - z) / u`` of both.

One walk serves all leaves. At a split, let ``u`` and ``z`` be its player's before the
split, and ``lean`` be the right share for rows that go left, minus the left share for
rows that go right, and 0 for rows that already failed the player. The children
multiply the product by ``left_share + lean t / u`` and ``right_share - lean t / u``.
With ``A`` the product down to the split, and ``S`` a subtree's leaves summed with their
products from there on, the player gains
``lean * integral(z / u^2 * A * (S_left - S_right))``.
"""

from typing import Any, NamedTuple

import numpy as np

from skshap._kernels.blocks import aligned, padded
from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import LANES, load, splat, store, where
from skshap._kernels.tree_nodes import Cast, all_rows, lanes_of, split_rows
from skshap._typing import Array

# Rows of ``constants[level]``: t / u, weight z / u^2, and (1 - z) / u after each edge.
TILT, WEIGHT, PASSED = 0, 1, 2


class Scratch(NamedTuple):
    """The state of a walk. An *area* holds all points of all of a block's rows."""

    passes: Array
    constants: Array
    #: An area for each level and side: ``A`` on the way down, ``S`` on the way up.
    products: Array
    #: For pairs: the integrand's area, the gain where a player fails, and slots done.
    terms: Array
    failed: Array
    seen: Array


def scratch_for(depth: int, n_points: int, n_rows: int) -> Scratch:
    area = padded(n_rows, LANES) * n_points
    return Scratch(
        passes=all_rows(depth, n_rows),
        constants=aligned(depth, 4, padded(n_points, LANES)),
        products=aligned(2 * (depth + 1) * area),
        terms=aligned(area),
        failed=aligned(padded(n_rows, LANES)),
        seen=np.empty(2 * n_points, np.bool_),
    )


@helper
def _lean(
    left_share: float, right_share: float, level: int, passes: Array, v: int
) -> Any:
    right = where(lanes_of(passes, 2 * level + 1, v), -left_share, 0.0)
    return where(lanes_of(passes, 2 * level, v), right_share, right)


@helper
def _set_constants(
    node: Any, z: float, rules: Array, n_points: int, pairs: bool, constants: Array
) -> None:
    room = rules.shape[2]
    for q in range(0, n_points, LANES):
        at, rule = 4 * node.level * room + q, 3 * n_points * room + q
        t, weight = load(rules, rule), load(rules, rule + room)
        inverse = 1.0 / (t + z * (1.0 - t))
        store(constants, at + TILT * room, t * inverse)
        store(constants, at + WEIGHT * room, weight * z * inverse * inverse)
        for side in range(2 if pairs else 0):
            after = z * (node.right_share if side else node.left_share)
            passed = (1.0 - after) / (t + after * (1.0 - t))
            store(constants, at + (PASSED + side) * room, passed)


@helper
def _descend(node: Any, n_points: int, n_vectors: int, walk: Scratch) -> None:
    """Hand the product down to the children that are splits."""
    level, area = np.intp(node.level), n_vectors * n_points * LANES
    own, below = (2 * level + node.side) * area, (2 * level + 2) * area
    left_share, right_share = node.left_share, node.right_share
    has_left, has_right = node.left != 0, node.right != 0
    for v in range(n_vectors):
        lean = _lean(left_share, right_share, level, walk.passes, v)
        for q in range(n_points):
            at = (v * n_points + q) * LANES
            product = load(walk.products, own + at)
            tilt = lean * walk.constants[np.uintp(level), TILT, q]
            if has_left:
                store(walk.products, below + at, product * (left_share + tilt))
            if has_right:
                store(walk.products, below + area + at, product * (right_share - tilt))


@helper
def _ascend(
    node: Any,
    n_points: int,
    n_vectors: int,
    walk: Scratch,
    out: Array,
    place: int,
    has_left: bool,
    has_right: bool,
    pairs: bool,
) -> None:
    """Credit a node's player, and sum the children's ``S`` into the node's."""
    level, area = np.intp(node.level), n_vectors * n_points * LANES
    own, below = (2 * level + node.side) * area, (2 * level + 2) * area
    left_share, right_share = node.left_share, node.right_share
    left_leaf, right_leaf = splat(node.left_value), splat(node.right_value)
    products, constants, row = walk.products, walk.constants, np.uintp(level)
    for v in range(n_vectors):
        lean, gain = _lean(left_share, right_share, level, walk.passes, v), splat(0.0)
        for q in range(n_points):
            at = (v * n_points + q) * LANES
            left = load(products, below + at) if has_left else left_leaf
            right = load(products, below + area + at) if has_right else right_leaf
            gap = left - right
            term = load(products, own + at) * gap * constants[row, WEIGHT, q]
            gain += term
            share = left_share + lean * constants[row, TILT, q]
            store(products, own + at, right + share * gap)
            if pairs:
                store(walk.terms, at, term * lean)
        at = place * out.shape[1] + v * LANES
        store(out, at, load(out, at) + lean * gain)


@helper
def _add_pairs(
    cast: Cast,
    i: int,
    rules: Array,
    n_points: int,
    n_vectors: int,
    walk: Scratch,
    out: Array,
    place: int,
) -> None:
    """Credit node i's terms, times each earlier player's (o - z) / u, to the pair."""
    nodes, roles, terms = cast.nodes, cast.roles, walk.terms
    for v in range(n_vectors):
        gain = splat(0.0)
        for q in range(n_points):
            gain += load(terms, (v * n_points + q) * LANES) * rules[n_points, 2, q]
        store(walk.failed, v * LANES, gain)
    for slot in range(roles[i].n_slots):
        walk.seen[slot] = slot == roles[i].slot
    while nodes[i].level:
        side, i = nodes[i].side, i - nodes[i].up
        if walk.seen[roles[i].slot]:
            continue
        walk.seen[roles[i].slot] = True
        level, column = nodes[i].level, (place + roles[i].player) * out.shape[1]
        for v in range(n_vectors):
            gain = splat(0.0)
            for q in range(n_points):
                factor = walk.constants[np.uintp(level), np.uintp(PASSED + side), q]
                gain += load(terms, (v * n_points + q) * LANES) * factor
            passed = lanes_of(walk.passes, 2 * level + side, v)
            gain = where(passed, gain, load(walk.failed, v * LANES))
            store(out, column + v * LANES, load(out, column + v * LANES) + 0.5 * gain)


@kernel
def integrate(
    cast: Cast,
    pairs: bool,
    rules: Array,
    block: Array,
    n_rows: int,
    walk: Scratch,
    out: Array,
) -> None:
    """Add a block's values to ``out[place, row]``.

    ``rules[n]`` holds the n points, their weights and ``-1 / (1 - t)``.
    """
    nodes, roles, n_vectors = cast.nodes, cast.roles, (n_rows + LANES - 1) // LANES
    yes, no = np.bool_(True), np.bool_(False)
    for t in range(len(cast.trees)):
        tree, n_points = cast.trees[t], (cast.widths[t] + 1) // 2
        for at in range(0, n_vectors * n_points * LANES, LANES):
            store(walk.products, at, 1.0)
        for i in range(tree.start, tree.stop):
            node = nodes[i]
            split_rows(node, roles[i], cast.words, block, n_rows, walk.passes)
            _set_constants(node, roles[i].share, rules, n_points, pairs, walk.constants)
            if node.left or node.right:
                _descend(node, n_points, n_vectors, walk)
                continue
            # Two leaves: finish this node, and every ancestor whose last split it is.
            while True:
                node, player = nodes[i], roles[i].player
                place = tree.output * cast.n_players + player
                row = place * cast.n_players
                place = row + player if pairs else place
                step = (node, n_points, n_vectors, walk, out, place)
                # Constant flags give each kind of split a loop without branches.
                if pairs:
                    _ascend(*step, node.left != 0, node.right != 0, yes)
                    _add_pairs(cast, i, rules, n_points, n_vectors, walk, out, row)
                elif node.left and node.right:
                    _ascend(*step, yes, yes, no)
                elif node.left:
                    _ascend(*step, yes, no, no)
                elif node.right:
                    _ascend(*step, no, yes, no)
                else:
                    _ascend(*step, no, no, no)
                i -= node.up
                if node.level == 0 or (node.side == 0 and nodes[i].right):
                    break
