"""Methods and results for an author to paste, from the plan and its result alone."""

from twowave.display.text import macro

paragraphs = macro("paper.html.j2", "paragraphs")
