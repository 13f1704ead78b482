"""Which methods apply to a model, best first."""

from skshap._methods.base import Game, Method
from skshap._methods.linear import LinearMethod
from skshap._models.model import Model
from skshap.exceptions import UnsupportedModelError

#: Each method, and the class that runs it.
EXPLAINERS: dict[type[Method], str] = {
    LinearMethod: "LinearExplainer",
}


def applicable(model: Model, n_players: int) -> list[type[Method]]:
    """List the methods that can explain a model."""
    return [method for method in EXPLAINERS if not method.refusal(model, n_players)]


def require(method: type[Method], game: Game) -> None:
    """Raise if a method does not apply, naming the class to use."""
    model, n_players = game.model, len(game.players)
    if reason := method.refusal(model, n_players):
        best = [EXPLAINERS[m] for m in applicable(model, n_players)][:1]
        raise UnsupportedModelError(
            f"{EXPLAINERS[method]} cannot explain this {model.name}: {reason}. Use "
            f"{' or '.join([*best, 'Explainer'])}, with a background."
        )
