"""Methods and results for an author to paste, from the plan and its result alone."""

from twowave.display.text import TEMPLATES, macro

paragraphs = macro(TEMPLATES / "paper.html.j2", "paragraphs")
