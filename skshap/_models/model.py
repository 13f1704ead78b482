"""A fitted model, narrowed to one scale and to the outputs to explain."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.schema import Schema
from skshap._models import registry
from skshap._models.reading import Reading, Term
from skshap._models.response import SPACES, Response
from skshap._models.sharing import is_known, once
from skshap._models.steps.chain import call_safely
from skshap._typing import Array, Matrix, Table
from skshap.exceptions import UnsupportedModelError

TOLERANCE = 1e-6
FLOAT32_ROUNDING = 32 * float(np.finfo(np.float32).eps)
_FLOAT32_MAX = float(np.finfo(np.float32).max)


class Model:
    """The model's own ``output`` and, where we can see inside it, its ``reading``.

    ``reading`` gives the same columns as ``output``. It is None if the model cannot
    be read, and ``refusal`` then says why. ``sample`` is a few conformed rows.
    """

    def __init__(
        self,
        estimator: Any,
        schema: Schema,
        response_method: str = "auto",
        target: Hashable = None,
        sample: Table | None = None,
    ) -> None:
        self.estimator = registry.unwrap(estimator)
        self.name = getattr(self.estimator, "__name__", type(self.estimator).__name__)
        self.schema = schema
        self.response = registry.respond(self.estimator, response_method)
        self.space = SPACES.get(self.response.method, "margin")
        self.rounding = 0.0
        #: The size of a typical output, and of the terms that it is summed from. Both
        #: are measured when the reading is verified.
        self.scale = self.magnitude = 0.0
        self.reading: Reading | None = None
        self.refusal = ""
        self._accepted: set[Hashable] = set()
        try:
            self.reading = registry.read(self.estimator, self.response.method)
            self.rounding = self.reading.rounding
        except UnsupportedModelError as error:
            self.refusal = str(error)

        labels = self.response.labels or list(range(self._count_outputs(sample)))
        self._n_all = len(labels)
        self._chosen = _choose(self.response, labels, target)
        self.output_names = [labels[k] for k in self._chosen]
        if self.reading is not None and self._chosen != list(range(self._n_all)):
            self.reading = self.reading.project(np.eye(self._n_all)[:, self._chosen])

    @property
    def n_outputs(self) -> int:
        return len(self._chosen)

    def refuse(self, reason: str) -> None:
        """Stop trusting the reading."""
        self.reading, self.refusal = None, reason

    def output(self, table: Table) -> Array:
        """Give the model's own ``(n, K)`` output for conformed rows."""
        output = self._call(table)
        if output.shape[1] != self._n_all:
            raise ValueError(
                f"{self.name} returned {output.shape[1]} outputs for each row, where "
                f"{self._n_all} were expected. It must always return the same number."
            )
        output = output[:, self._chosen]
        if not np.isfinite(output).all():
            raise ValueError(
                f"{self.name} returned NaN or infinity, which has no Shapley values. "
                "It must return finite numbers, also for rows that mix the columns of "
                "an explained row and a background row."
            )
        return output

    def encode(self, term: Term, table: Table) -> Matrix:
        """Encode conformed rows for one term, rejecting what the model rejects."""
        native = self.native(table)
        try:
            matrix = term.encode(native)
        except (TypeError, ValueError):
            self._call(table)
            raise
        if is_known("output", native):
            return matrix
        oddities = _oddities(matrix, "encoded")
        if len(term.columns) < table.shape[1] or sparse.issparse(table):
            oddities |= _oddities(_floats(table), "given")
        if oddities - self._accepted:
            self._call(table)
            self._accepted |= oddities
        return matrix

    def native(self, table: Table) -> Any:
        """Give conformed rows as the model takes them."""
        return once("native", self.schema.native, table)

    def tolerance(self, scale: Array) -> Array:
        """How far the model's own output may be from exact arithmetic."""
        if not self.rounding:
            return TOLERANCE * scale
        # A float32 sum rounds at the size of its terms, even where they cancel.
        # Behind an exponential or a sigmoid, that error is a share of the output.
        linked = self.reading is not None and self.reading.link is not None
        terms = self.magnitude * (scale if linked else 1)
        return np.maximum(TOLERANCE * scale, self.rounding * (scale + terms))

    def _call(self, table: Table) -> Array:
        n_rows = table.shape[0]
        try:
            returned = once(
                "output",
                partial(call_safely, self.response.function),
                self.native(table),
            )
        except ValueError as error:
            raise ValueError(
                f"{self.name} rejects these rows: {error}\nPass rows that the model "
                "accepts, or explain a Pipeline that prepares them."
            ) from error
        output = np.asarray(returned)
        if output.ndim not in (1, 2) or len(output) != n_rows or not output.size:
            raise ValueError(
                f"{self.name} returned shape {output.shape} for {n_rows} rows. It must "
                f"return shape ({n_rows},) or ({n_rows}, n_outputs)."
            )
        if isinstance(output.flat[0], str | bytes):
            raise ValueError(
                f"{self.name} returned text. It must return numbers, such as "
                "probabilities."
            )
        if output.dtype == np.float32 and not self.rounding:
            self.rounding = FLOAT32_ROUNDING
        return output.astype(np.float64, copy=False).reshape(n_rows, -1)

    def _count_outputs(self, sample: Table | None) -> int:
        if self.reading is not None:
            return self.reading.n_outputs
        return 1 if sample is None else self._call(sample).shape[1]


def _choose(response: Response, labels: list[Hashable], target: Hashable) -> list[int]:
    choices = {label: [k] for k, label in enumerate(labels)}
    binary = response.task == "classification" and len(labels) == 2
    choices[None] = [1] if binary else list(range(len(labels)))
    choices |= response.targets or {}
    if target not in choices:
        known = [choice for choice in choices if choice is not None]
        raise ValueError(
            f"target={target!r} is not a class or output of the model. Use one of "
            f"{known}, or None."
        )
    return choices[target]


def _floats(table: Table) -> Matrix:
    if isinstance(table, pd.DataFrame):
        if (values := table.to_numpy()).dtype.kind in "fiub":
            return values
        return table.select_dtypes("number").to_numpy(np.float64, na_value=np.nan)
    return table if table.dtype.kind in "fiub" else np.zeros(0)


def _oddities(matrix: Matrix, stage: str) -> set[Hashable]:
    """Name the kinds of input that some models accept and others reject."""
    is_sparse = sparse.issparse(matrix)
    values = matrix.data if is_sparse else matrix
    kinds = ["sparse"] if is_sparse else []
    if (
        not -_FLOAT32_MAX
        <= values.min(initial=0)
        <= values.max(initial=0)
        <= _FLOAT32_MAX
    ):
        found = {
            "nan": np.isnan(values),
            "infinite": np.isinf(values),
            "huge": np.abs(values) > _FLOAT32_MAX,
        }
        kinds += [kind for kind, cells in found.items() if cells.any()]
    return {(stage, is_sparse, kind) for kind in kinds}
