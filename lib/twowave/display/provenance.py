"""The parts of a page that say what was locked, what changed since, and what was checked."""

from twowave.display.text import macro

order = macro("provenance.html.j2", "order")
planned = macro("provenance.html.j2", "planned")
checks = macro("provenance.html.j2", "checks")
