import pytest

from twowave.plans.code import bare

SOURCE = '''"""A module."""
def é(a):  # a comment
    """Two
    lines."""

    return f"{a!r:>{9}} # kept", """kept"""
class B: "é"; c = 1
'''


def test_only_what_runs_is_left_in_any_python():
    kept = 'def é(a):\n    return f"{a!r:>{9}} # kept", """kept"""\nclass B: ; c = 1'
    assert bare(SOURCE) == bare(SOURCE.replace("\n", "\r\n")) == kept


@pytest.mark.parametrize(
    ("old", "new"), [("# kept", "# Kept"), ("c = 1", "c = 2"), ("    return", "  return")]
)
def test_any_other_change_shows(old, new):
    assert bare(SOURCE.replace(old, new)) != bare(SOURCE)


def test_a_cell_with_magics_counts_whole():
    assert bare("!echo a # b") == "!echo a # b"
