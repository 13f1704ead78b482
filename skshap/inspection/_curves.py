"""Each row's output at each point of a grid: its individual conditional expectation."""

from collections.abc import Iterator

import numpy as np

from skshap._data.mixing import mix, stack
from skshap._data.table import dense, take
from skshap._kernels.tree_grid import accumulate, add_steps
from skshap._methods.additive import CHUNK_CELLS
from skshap._models.forest import FlatForest, Forest
from skshap._models.linear import Linear
from skshap._models.model import Model
from skshap._models.reading import Reading
from skshap._typing import Array, Matrix, Table
from skshap._workers import Workers, spans

#: The rows, and the cells of the result, that one thread works on at a time.
_BLOCK_ROWS = 1024
_BLOCK_CELLS = 2**20
#: Bounds the rows times levels of trees in one kernel call, for Ctrl-C.
_CALL_STEPS = 2**24


def curves(
    model: Model, rows: Table, grid: Table, columns: Array, workers: Workers
) -> Iterator[tuple[slice, Array]]:
    """Yield spans of rows with their ``(K, points, rows)`` outputs.

    At each point, the rows take ``columns`` from that row of ``grid``.
    """
    reading = model.reading
    if reading is None or not all(
        isinstance(term.core, Forest | Linear) for term in reading.terms
    ):
        return _by_mixing(model, rows, grid, columns)
    return _by_reading(model, reading, rows, grid, columns, workers)


def _by_mixing(
    model: Model, rows: Table, grid: Table, columns: Array
) -> Iterator[tuple[slice, Array]]:
    n_points, width = grid.shape
    on_grid = np.isin(np.arange(width), columns)
    most = min(2**16, CHUNK_CELLS // width)
    for span in spans(rows.shape[0], most // n_points):
        n_rows = span.stop - span.start
        point, row = np.divmod(np.arange(n_points * n_rows), n_rows)
        mask = np.broadcast_to(on_grid, (len(row), width))
        mixed = mix(stack(take(rows, span), grid), n_rows + point, row, mask)
        yield span, model.output(mixed).T.reshape(-1, n_points, n_rows)


def _by_reading(
    model: Model,
    reading: Reading,
    rows: Table,
    grid: Table,
    columns: Array,
    workers: Workers,
) -> Iterator[tuple[slice, Array]]:
    terms, n_points, n_raw = reading.terms, grid.shape[0], len(reading.offset)
    moved = [np.flatnonzero(np.isin(term.columns, columns)) for term in terms]
    points = [
        dense(model.encode(term, grid)[:, own])
        for term, own in zip(terms, moved, strict=True)
    ]
    cores = [t.core.flat if isinstance(t.core, Forest) else t.core for t in terms]

    def evaluate(blocks: list[Matrix]) -> Array:
        steps = np.zeros((n_raw, n_points, blocks[0].shape[0]))
        for core, block, own, values in zip(cores, blocks, moved, points, strict=True):
            add = _add_linear if isinstance(core, Linear) else _add_forest
            add(core, block, own, values, steps)  # type: ignore[arg-type]
        accumulate(steps)
        output = reading.finish(steps.reshape(n_raw, -1).T)
        return output.T.reshape(-1, *steps.shape[1:])

    size = min(_BLOCK_ROWS, _BLOCK_CELLS // (n_raw * n_points))
    width = sum(len(term.columns) for term in terms)
    for chunk in spans(rows.shape[0], CHUNK_CELLS // max(width, 1)):
        encoded = [model.encode(term, take(rows, chunk)) for term in terms]
        parts = spans(chunk.stop - chunk.start, size)
        tasks = [[matrix[part] for matrix in encoded] for part in parts]
        for part, output in zip(parts, workers.map(evaluate, tasks), strict=True):
            yield slice(chunk.start + part.start, chunk.start + part.stop), output


def _add_linear(
    core: Linear, X: Matrix, moved: Array, points: Array, steps: Array
) -> None:
    fixed = core.coef.copy()
    fixed[moved] = 0
    steps[:, 0] += np.asarray(X @ fixed).T
    steps += np.diff((points @ core.coef[moved]).T, prepend=0)[:, :, None]


def _add_forest(
    forest: FlatForest, X: Matrix, moved: Array, points: Array, steps: Array
) -> None:
    block, grid = dense(X.T), dense(points.T)
    place = np.full(len(block), -1)
    place[moved] = np.arange(len(moved))
    depth = int(forest.trees["depth"].max(initial=1))
    scratch = (
        np.empty(X.shape[0], np.int32),
        np.empty((2 * depth + 1, len(points) + 2), np.int32),
        np.empty((depth + 1, 4), np.int64),
    )
    steps[:, 0] += forest.constant[:, None]
    for span in spans(len(forest.trees), _CALL_STEPS // (depth * sum(steps.shape))):
        trees = forest.trees[span]
        add_steps(
            forest.nodes, forest.words, trees, block, grid, place, *scratch, steps
        )
