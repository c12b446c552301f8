"""A progress bar that stays hidden unless the work turns out to be long."""

from functools import partial

from tqdm import tqdm

_FORMAT = "{desc}: {percentage:3.0f}% done, {remaining} left"
progress = partial(tqdm, delay=2, mininterval=1, leave=False, bar_format=_FORMAT)
