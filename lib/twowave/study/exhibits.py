"""The parts of a page that only the study's plans have."""

from pathlib import Path

from twowave.display.text import macro

inherited_column = macro(Path(__file__).with_suffix(".html.j2"), "inherited_column")
planned = macro(Path(__file__).with_suffix(".html.j2"), "planned")
