"""What the transformers that cross-validate an explainer share."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter

from skshap._models import registry
from skshap._models.nesting import parts_of
from skshap.studies._folds import check_data
from skshap.studies._leakage import check_retrainable
from skshap.studies._routing import Routed, route, router


class CrossValidated(MetaEstimatorMixin, BaseEstimator):
    """An estimator with the parameters ``explainer`` and ``cv``."""

    explainer: Any
    cv: Any

    def get_metadata_routing(self) -> MetadataRouter:
        """Route ``fit`` metadata to explainer and splitter, when routing is enabled.

        Returns
        -------
        routing : MetadataRouter
            Their requests.
        """
        return router(type(self).__name__, self.explainer, self.cv)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(self.explainer).input_tags
        # A Pipeline does not say whether its steps take NaN.
        has_steps = any(isinstance(p, Pipeline) for p in parts_of(self.explainer))
        tags.input_tags.allow_nan = inner.allow_nan or has_steps
        tags.input_tags.sparse = inner.sparse
        model = getattr(self.explainer, "estimator", self.explainer)
        tags.target_tags.required = registry.needs_y(model)
        return tags

    def _prepare(
        self, X: Any, y: Any, params: Mapping[str, Any]
    ) -> tuple[Any, Any, Routed]:
        check_retrainable(self.explainer)
        X, y = check_data(self.explainer, X, y)
        return X, y, route(type(self).__name__, params, self.explainer, self.cv)
