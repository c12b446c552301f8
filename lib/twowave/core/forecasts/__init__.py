"""The kinds of forecast. A new kind is one file here, and one line in KINDS."""

from collections.abc import Callable
from functools import partial
from typing import Any

from twowave.core.arguments import number
from twowave.core.forecasts.linear import Linear, Unchanged
from twowave.core.forecasts.ordinal import Ordinal
from twowave.core.forecasts.supplied import Estimator
from twowave.core.protocol import Forecast
from twowave.errors import Refusal, suggest

KINDS: dict[str, Callable[..., Forecast]] = {
    "raw": partial(Linear, 0, name="raw"),
    "additive": partial(Linear, 1, name="additive"),
    "linear": Linear,
    "ordinal": Ordinal,
    "unchanged": Unchanged,
}


def resolve(forecast: Any) -> Forecast:
    """A forecast from its name, its fixed slope or a scikit-learn estimator."""
    if isinstance(forecast, Forecast):
        return forecast
    if isinstance(forecast, type):
        raise Refusal(f"{forecast.__name__} is a class. Call it, as in {forecast.__name__}().")
    if hasattr(forecast, "get_params"):
        return Estimator(forecast)
    if not isinstance(forecast, str):
        return Linear(number(forecast, "forecast"))
    if forecast not in KINDS:
        raise Refusal(
            f"forecast must be a slope, a Forecast or one of {', '.join(KINDS)}, not {forecast!r}."
            + suggest(forecast, KINDS)
        )
    return KINDS[forecast]()
