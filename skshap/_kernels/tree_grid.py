"""Each row's output at each point of a grid, from one walk of each tree.

A split on a grid feature divides the grid's points, and any other split divides the
rows. So a leaf is reached by all pairs of a set of rows and a set of points. The
points are held as runs, and a run takes two additions however long it is.
"""

from typing import Any

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.tree_nodes import goes_left
from skshap._typing import Array


@helper
def _split_rows(
    node: Any, words: Array, column: Array, rows: Array, lo: int, hi: int
) -> int:
    """Move the rows that go left to the front of ``rows[lo:hi]``; give their end."""
    middle = lo
    threshold, missing_left = node.threshold, node.missing_left != 0
    is_numeric = node.categories < 0
    for i in range(lo, hi):
        row = rows[np.uintp(i)]
        x = column[np.uintp(row)]
        if is_numeric:
            left = not x > threshold if missing_left else x <= threshold
        else:
            left = goes_left(node, words, x)
        rows[np.uintp(i)] = rows[np.uintp(middle)]
        rows[np.uintp(middle)] = row
        middle += left
    return middle


@helper
def _split_points(
    node: Any, words: Array, column: Array, runs: Array, source: int, target: int
) -> None:
    """Write the runs that go left to ``runs[target]``, the others to the next line.

    A line holds the number of bounds, then each run's start and stop.
    """
    runs[target, 0] = runs[target + 1, 0] = 0
    for r in range(1, runs[source, 0], 2):
        for point in range(runs[source, r], runs[source, r + 1]):
            line = target + 1 - goes_left(node, words, column[point])
            n = runs[line, 0]
            if n == 0 or runs[line, n] != point:
                runs[line, n + 1] = point
                n += 2
            runs[line, 0], runs[line, n] = n, point + 1


@kernel
def add_steps(
    nodes: Array,
    words: Array,
    trees: Array,
    block: Array,
    grid: Array,
    place: Array,
    rows: Array,
    runs: Array,
    stack: Array,
    steps: Array,
) -> None:
    """Add to ``steps[output, point, row]`` the change from the point before.

    ``block[feature, row]`` holds the rows, and ``grid[place[feature], point]`` the
    grid; ``place`` is -1 for other features. Scratch: ``rows`` (rows,), ``runs``
    (2 * depth + 1, points + 2) and ``stack`` (depth + 1, 4).
    """
    n_rows = block.shape[1]
    runs[0, 0], runs[0, 1], runs[0, 2] = 2, 0, grid.shape[1]
    for i in range(n_rows):
        rows[i] = i
    for tree in trees:
        stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = tree.start, 0, n_rows, 0
        top = 1
        while top:
            top -= 1
            at, lo, hi, line = (
                stack[top, 0],
                stack[top, 1],
                stack[top, 2],
                stack[top, 3],
            )
            node = nodes[at]
            on_grid, middle = place[node.feature] >= 0, 0
            if on_grid:
                column = grid[place[node.feature]]
                _split_points(node, words, column, runs, line, 2 * node.level + 1)
            else:
                middle = _split_rows(node, words, block[node.feature], rows, lo, hi)
            for side in range(2):
                first, last, own = lo, hi, line
                if on_grid:
                    own = 2 * node.level + 1 + side
                elif side:
                    first = middle
                else:
                    last = middle
                if first == last or runs[own, 0] == 0:
                    continue
                if child := node.right if side else node.left:
                    stack[top, 0], stack[top, 1] = at + child, first
                    stack[top, 2], stack[top, 3] = last, own
                    top += 1
                    continue
                value = node.right_value if side else node.left_value
                for r in range(1, runs[own, 0] + 1):
                    if runs[own, r] < grid.shape[1]:
                        step = steps[tree.output, runs[own, r]]
                        for i in range(first, last):
                            step[np.uintp(rows[np.uintp(i)])] += value
                    value = -value


@kernel
def accumulate(steps: Array) -> None:
    """Turn the changes from point to point into the outputs."""
    for lines in steps:
        for point in range(1, len(lines)):
            line, before = lines[point], lines[point - 1]
            for row in range(len(line)):
                line[row] += before[row]
