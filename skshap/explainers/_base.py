"""What all explainers share: fit, transform and explain."""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from skshap._data.background import Background
from skshap._data.players import Players
from skshap._data.schema import Schema
from skshap._data.table import library_of, take
from skshap._methods.additive import CHUNK_CELLS
from skshap._methods.base import Game, Method
from skshap._models import registry
from skshap._models.model import Model
from skshap._models.sharing import sharing
from skshap._models.verify import probe_rows, verify
from skshap._typing import Array, Table
from skshap._workers import Workers, spans
from skshap.exceptions import UnsupportedModelError
from skshap.explainers._dask import accepts_dask
from skshap.explainers._efficiency import Efficiency
from skshap.explainers._parameters import check_parameters
from skshap.explanation import Explanation, Report

#: Fills the values of one chunk: ``solve(span, rows, values, workers)``.
Solve = Callable[[slice, Table, Array, Workers], None]


@accepts_dask
class BaseExplainer(MetaEstimatorMixin, TransformerMixin, BaseEstimator):
    """A subclass says only which method it runs, in ``_make_method``."""

    def __init__(
        self,
        estimator: Any,
        *,
        response_method: str = "auto",
        target: Hashable = None,
        feature_groups: Mapping[str, Any] | None = None,
        max_background: int | str | None = "auto",
        check_efficiency: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 0,
        progress: bool | str = "auto",
    ) -> None:
        self.estimator = estimator
        self.response_method = response_method
        self.target = target
        self.feature_groups = feature_groups
        self.max_background = max_background
        self.check_efficiency = check_efficiency
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def _make_method(self, game: Game, workers: Workers) -> Method:
        raise NotImplementedError

    def fit(
        self,
        X: Any = None,
        y: Any = None,
        *,
        background_weight: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Take in the background, and train a clone of the model if it is unfitted.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features), default=None
            The background: the rows whose values stand in for unknown features.
            Only tree models can do without one.
        y : array-like, default=None
            The target. It is used only to train an unfitted model.
        background_weight : array-like of shape (n_rows,), default=None
            Each row's weight in the background. It does not affect training.
        **fit_params : dict
            Passed to the ``fit`` of an unfitted model.

        Returns
        -------
        self : object
            The fitted explainer.
        """
        check_parameters(self)
        estimator = self._fitted_estimator(X, y, fit_params)
        schema = Schema.infer(registry.columns(estimator), X)
        players = Players.group(schema.names, self.feature_groups)
        given = None
        if X is not None:
            rows = schema.match(X, type(self).__name__)
            given = Background.weigh(rows, background_weight)
        elif background_weight is not None:
            raise ValueError("background_weight needs a background: pass X as well.")

        sample = None if given is None else take(given.rows, slice(0, 2))
        model = Model(estimator, schema, self.response_method, self.target, sample)
        probes = probe_rows(model) if given is None else given.rows
        if probes is not None:
            verify(model, probes)
        game = Game(model, players, given, self.max_background, self._draw_seed())
        with Workers(self.n_jobs) as workers:
            method = self._make_method(game, workers)

        self._model, self._players, self._method = model, players, method
        self._verified = [probes is not None]
        self._n_given = 0 if method.background is None else rows.shape[0]
        self.estimator_ = estimator
        self._publish()
        return self

    def transform(self, X: Any) -> Any:
        """Compute the SHAP values.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            The rows to explain. A frame's columns are matched by name, and its
            other columns are ignored. A Series is one row. A Dask DataFrame or
            array gives a lazy result of the same kind.

        Returns
        -------
        values : ndarray of shape (n_rows, n_features * n_outputs)
            All features of the first output, then those of the next.
        """
        values = self._compute(self._select(X), self._solve, self.check_efficiency)[0]
        return values.reshape(len(values), -1)

    def explain(self, X: Any) -> Explanation:
        """Compute the SHAP values, with their labels, the predictions and a report.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            The rows to explain, as for ``transform``.

        Returns
        -------
        explanation : Explanation
            The values of ``transform``, ready to tabulate and plot.
        """
        table = self._select(X)
        errors = np.zeros(self._shape(table)) if self._method.sampled else None
        return self._explanation(X, table, partial(self._solve, errors=errors), errors)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns of ``transform``.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of the input columns, if the explainer has none.

        Returns
        -------
        names : ndarray of str
            ``feature`` for one output, ``feature__output`` for several.
        """
        self._check_fitted()
        names = self._players.names
        if input_features is not None:
            names = self._rename([str(name) for name in input_features]).names
        if self._model.n_outputs > 1:
            names = [f"{n}__{k}" for k in self._model.output_names for n in names]
        return np.array(names, dtype=object)

    def get_metadata_routing(self) -> MetadataRouter:
        """Route ``fit`` metadata to the model, when routing is enabled.

        Returns
        -------
        routing : MetadataRouter
            The explainer's own requests and the model's.
        """
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        if not registry.is_trainable(self.estimator):
            return router
        mapping = MethodMapping().add(caller="fit", callee="fit")
        mapping.add(caller="fit_transform", callee="fit")
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_method")

    def __sklearn_clone__(self) -> Self:
        if registry.is_trainable(self.estimator):
            return super().__sklearn_clone__()
        # scikit-learn would copy a callable, and reset a native CatBoost model.
        without_model = copy.copy(self)
        without_model.estimator = None
        return BaseEstimator.__sklearn_clone__(without_model).set_params(
            estimator=self.estimator
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator):
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.allow_nan = inner.allow_nan
            tags.input_tags.sparse = inner.sparse
        return tags

    def _fitted_estimator(self, X: Any, y: Any, fit_params: dict[str, Any]) -> Any:
        estimator = self.estimator
        if registry.is_fitted(estimator):
            if fit_params and registry.is_trainable(estimator):
                raise ValueError(
                    f"The model is already fitted, so {sorted(fit_params)} would have "
                    "no effect. To weigh the background, pass background_weight."
                )
            return estimator
        if isinstance(X, pd.Series):
            raise ValueError(
                "A Series is one row, which cannot train a model. For one column, pass "
                "X.to_frame(), and select the column with a ColumnTransformer."
            )
        trainable = registry.is_trainable(estimator) and X is not None
        if not trainable or (y is None and registry.needs_y(estimator)):
            raise NotFittedError(
                f"The {type(registry.unwrap(estimator)).__name__} to explain is not "
                "fitted. Call fit(X, y) to train a clone of it. If you fitted it and "
                "the explainer was cloned, wrap it in sklearn.frozen.FrozenEstimator."
            )
        if get_config()["enable_metadata_routing"]:
            fit_params = process_routing(self, "fit", **fit_params).estimator.fit
        estimator = clone(estimator)
        # Training may change its input, which is also the background.
        estimator.fit(copy.deepcopy(X), y, **fit_params)
        return estimator

    def _draw_seed(self) -> int:
        if self.random_state is None:
            return int(np.random.default_rng().integers(2**31))
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _publish(self) -> None:
        schema, method = self._model.schema, self._method
        background = method.background
        self.method_ = method.name
        self.output_space_ = self._model.space
        self.background_ = None if background is None else background.rows
        self.background_weight_ = None if background is None else background.weights
        self.base_value_ = self._outputs_last(method.base_value[None])[0]
        self.n_features_in_ = schema.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if schema.string_names:
            self.feature_names_in_ = np.array(schema.names, dtype=object)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call fit with the "
                "background first."
            )

    def _select(self, X: Any) -> Table:
        self._check_fitted()
        return self._model.schema.select(X, type(self).__name__)

    def _chunks(self, table: Table, width: int) -> Iterator[tuple[slice, Table]]:
        """Yield conformed rows, so few that ``width`` cells for each fit in memory."""
        model = self._model
        terms = () if model.reading is None else model.reading.terms
        width = max(width, table.shape[1], *(len(term.columns) for term in terms))
        size = min(self._method.chunk_rows, CHUNK_CELLS // width)
        for span in spans(table.shape[0], size):
            rows = model.schema.conform(take(table, span))
            if not self._verified[0]:
                verify(model, rows)
                if model.reading is None:
                    raise UnsupportedModelError(
                        f"Cannot explain these rows without a background: "
                        f"{model.refusal}. Use Explainer(model).fit(X)."
                    )
                self._verified[0] = True
            yield span, rows

    def _shape(self, table: Table) -> tuple[int, int, int]:
        return table.shape[0], self._model.n_outputs, len(self._players)

    def _solve(
        self,
        span: slice,
        rows: Table,
        values: Array,
        workers: Workers,
        errors: Array | None = None,
    ) -> None:
        self._method.explain(
            rows, values, None if errors is None else errors[span], workers
        )

    def _compute(
        self, table: Table, solve: Solve, predict: bool
    ) -> tuple[Array, Array, Efficiency]:
        """Give (n, K, players) values, predictions if asked for, and their check."""
        n_rows, n_outputs, n_players = self._shape(table)
        values = np.empty((n_rows, n_outputs, n_players))
        predictions = np.empty((n_rows if predict else 0, n_outputs))
        efficiency = Efficiency(self._model, self._method.base_value)
        with Workers(self.n_jobs, self.progress, n_rows) as workers:
            for span, rows in self._chunks(table, n_outputs * n_players):
                # Fresh pages of np.zeros would fault twice: when read, when written.
                values[span] = 0
                with sharing(rows):
                    if predict:
                        predictions[span] = self._model.output(rows)
                    solve(span, rows, values[span], workers)
                if self.check_efficiency:
                    efficiency.check(values[span], predictions[span], span.start)
        return values, predictions, efficiency

    def _explanation(
        self, X: Any, table: Table, solve: Solve, errors: Array | None = None
    ) -> Explanation:
        values, predictions, efficiency = self._compute(table, solve, predict=True)
        base_values = np.tile(self._method.base_value, (len(values), 1))
        unnamed = self._model.schema.labels is None and isinstance(table, pd.DataFrame)
        columns = list(map(str, table.columns)) if unnamed else self._model.schema.names
        players = self._rename(columns) if unnamed else self._players
        return Explanation(
            values=self._outputs_last(values),
            base_values=self._outputs_last(base_values),
            predictions=self._outputs_last(predictions),
            standard_errors=None if errors is None else self._outputs_last(errors),
            data=self._as_given(X, table),
            feature_names=list(players.names),
            output_names=list(self._model.output_names),
            column_names=list(columns),
            feature_groups=copy.deepcopy(players.groups),
            report=self._report(efficiency),
        )

    def _outputs_last(self, array: Array) -> Array:
        """Move the outputs from axis 1 to the end, or drop them if there is one."""
        return array[:, 0] if array.shape[1] == 1 else np.moveaxis(array, 1, -1)

    def _as_given(self, X: Any, table: Table) -> Any:
        if library_of(X) == "polars" and isinstance(table, pd.DataFrame):
            return X.lazy().select(list(table.columns)).collect()
        return table.copy()

    def _rename(self, columns: list[str]) -> Players:
        schema = self._model.schema
        if schema.string_names:
            # A Pipeline passes on all of its columns, in its own order.
            if not set(schema.names) <= set(columns):
                raise ValueError(
                    "input_features is not equal to feature_names_in_: it lacks "
                    f"{[name for name in schema.names if name not in columns]}."
                )
            return self._players
        if len(columns) != schema.n_columns:
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({schema.n_columns}), got {len(columns)}."
            )
        return self._players.rename(dict(zip(schema.names, columns, strict=True)))

    def _report(self, efficiency: Efficiency) -> Report:
        model, method = self._model, self._method
        named = model.n_outputs == 1 and (
            self.target is not None or model.response.task == "classification"
        )
        return Report(
            method=method.name,
            model_type=model.name,
            task=model.response.task,
            target=model.output_names[0] if named else self.target,
            output_space=model.space,
            exact=method.exact,
            n_background=0 if method.background is None else len(method.background),
            n_background_given=self._n_given,
            efficiency_passed=True if self.check_efficiency else None,
            max_residual=efficiency.max_residual,
            tolerance=efficiency.tolerance,
        )
