"""A progress bar that stays hidden unless the work turns out to be long."""

from typing import Any

from tqdm import tqdm


def progress(total: int, description: str) -> "tqdm[Any]":
    return tqdm(
        total=total,
        desc=description,
        delay=2,
        mininterval=1,
        leave=False,
        bar_format="{desc}: {percentage:3.0f}% done, {remaining} left",
    )
