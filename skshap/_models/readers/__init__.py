"""One module for each family of models, imported on first use.

A module has ``read(estimator, method) -> Reading``, and may have its own
``respond``, ``columns`` and ``is_fitted``. See ``skshap._models.registry``.
"""
