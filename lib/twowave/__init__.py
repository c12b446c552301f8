"""Does a baseline help to forecast its follow-up? Locked analyses of two-wave cohorts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twowave.commands.lock import lock as lock
    from twowave.commands.new import new as new
    from twowave.commands.run import run as run
    from twowave.core.forecasts.linear import Linear as Linear
    from twowave.core.forecasts.ordinal import Ordinal as Ordinal
    from twowave.core.intervals.bootstrap import bootstrap_interval as bootstrap_interval
    from twowave.core.intervals.comparison import Comparison as Comparison
    from twowave.core.intervals.comparison import compare as compare
    from twowave.core.intervals.comparison import compare_many as compare_many
    from twowave.core.library import contrast as contrast
    from twowave.core.library import evaluate as evaluate
    from twowave.core.library import predict as predict
    from twowave.core.protocol import Forecast as Forecast
    from twowave.core.scores import Weighted as Weighted
    from twowave.core.scores import crps as crps
    from twowave.core.scores import quantile as quantile
    from twowave.results.result import Result as Result
    from twowave.results.result import read_result as read_result

__version__ = "0.3.0"

# Loaded on first use, so that the command line starts without NumPy or pandas.
_NAMES = {
    "commands.lock": ["lock"],
    "commands.new": ["new"],
    "commands.run": ["run"],
    "core.forecasts.linear": ["Linear"],
    "core.forecasts.ordinal": ["Ordinal"],
    "core.intervals.bootstrap": ["bootstrap_interval"],
    "core.intervals.comparison": ["Comparison", "compare", "compare_many"],
    "core.library": ["contrast", "evaluate", "predict"],
    "core.protocol": ["Forecast"],
    "core.scores": ["Weighted", "crps", "quantile"],
    "results.result": ["Result", "read_result"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'twowave' has no attribute {name!r}")
    return getattr(import_module(f"twowave.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
