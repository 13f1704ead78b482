"""Hand each fitting parameter to the explainer, the splitter or the scorer."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.model_selection import GroupKFold
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)


class Routed(NamedTuple):
    """The keyword arguments of ``fit``, ``split`` and the scorer."""

    fit: Mapping[str, Any]
    split: Mapping[str, Any]
    score: Mapping[str, Any]


def router(owner: str, explainer: Any, cv: Any, scorer: Any = None) -> MetadataRouter:
    """Describe where the metadata of ``fit`` and ``fit_transform`` can go."""
    routes = MetadataRouter(owner=owner)
    # A number of folds honours groups, so it asks for them.
    splitter = GroupKFold() if isinstance(cv, Integral | None) else cv
    for name, consumer, callee in (
        ("explainer", explainer, "fit"),
        ("splitter", splitter, "split"),
        ("scorer", scorer, "score"),
    ):
        mapping = MethodMapping().add(caller="fit", callee=callee)
        mapping.add(caller="fit_transform", callee=callee)
        routes.add(**{name: consumer}, method_mapping=mapping)
    return routes


def route(
    owner: str,
    params: Mapping[str, Any],
    explainer: Any,
    cv: Any,
    scorer: Any = None,
    groups: Any = None,
) -> Routed:
    """Follow the requests. Without routing, ``groups`` go to the splitter (those in
    ``params`` if there are no others), and the rest goes to ``fit``.
    """
    if not get_config()["enable_metadata_routing"]:
        fit = dict(params)
        groups = fit.pop("groups", None) if groups is None else groups
        return Routed(fit, {"groups": groups}, {})
    params = {**params} if groups is None else {**params, "groups": groups}
    routed = process_routing(router(owner, explainer, cv, scorer), "fit", **params)
    return Routed(routed.explainer.fit, routed.splitter.split, routed.scorer.score)
