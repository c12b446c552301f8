from .commands.lock import lock as lock
from .commands.new import new as new
from .commands.run import run as run
from .core.forecasts.linear import Linear as Linear
from .core.forecasts.ordinal import Ordinal as Ordinal
from .core.intervals.bootstrap import bootstrap_interval as bootstrap_interval
from .core.intervals.comparison import Comparison as Comparison
from .core.intervals.comparison import compare as compare
from .core.intervals.comparison import compare_many as compare_many
from .core.library import contrast as contrast
from .core.library import evaluate as evaluate
from .core.library import predict as predict
from .core.protocol import Forecast as Forecast
from .core.scores import Weighted as Weighted
from .core.scores import crps as crps
from .core.scores import quantile as quantile
from .results.result import Result as Result
from .results.result import read_result as read_result

__version__: str
