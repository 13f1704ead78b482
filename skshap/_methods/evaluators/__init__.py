"""Evaluators: a model's output on mixed rows, which need not be built.

``choose_evaluator`` picks one, and ``base.Evaluator`` documents the interface.
"""

from skshap._methods.base import Game
from skshap._methods.evaluators.base import Evaluator
from skshap._methods.evaluators.compiled import Compiled
from skshap._methods.evaluators.own import OwnOutput
from skshap._typing import Table


def choose_evaluator(game: Game, background: Table) -> Evaluator:
    """Read the model's arrays if each core has a kernel, else call the model."""
    kind = Compiled if Compiled.applies(game.model) else OwnOutput
    return kind(game, background)
