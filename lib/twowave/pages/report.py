"""An executed notebook as a page, through nbconvert and our own template."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbconvert.exporters.templateexporter import TemplateExporter
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from twowave.pages.prose import Prose

TEMPLATES = Path(__file__).with_name("templates")
# The page has the plan's title, and injected parameters hold paths of the machine.
LEFT_OUT = {"title", "injected-parameters"}


class _Exporter(TemplateExporter):
    """Looks for templates in our folder alone, so that no user set-up can change a page."""

    def get_template_names(self) -> list[str]:
        return []

    @property
    def template_paths(self) -> list[str]:  # type: ignore[override]
        return [str(TEMPLATES)]


def render(
    notebook: NotebookNode, result: Mapping[str, Any], links: Mapping[str, str], *, study: bool
) -> str:
    """The page. `links` maps each label in its header to a relative address."""
    prose = Prose()
    cells = [
        cell
        for cell in notebook.cells
        if cell.source.strip() and not LEFT_OUT & set(cell.metadata.get("tags", []))
    ]
    parts = [
        {"prose": prose.cell(cell.source)}
        if cell.cell_type == "markdown"
        else {
            "code": _code(cell.source),
            "shown": [_shown(output) for output in cell.outputs if "data" in output],
            "summary": "summary" in cell.metadata.get("tags", []),
        }
        for cell in cells
        if cell.cell_type != "raw"
    ]
    page = {"parts": parts, "contents": prose.contents, "links": links, "study": study}
    exporter = _Exporter(template_file="report.html.j2", optimistic_validation=True)
    html, _ = exporter.from_notebook_node(notebook, {"page": page, "title": result["title"]})
    return html.strip() + "\n"


def _code(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())


def _shown(output: NotebookNode) -> Markup:
    """Rich output only. Streams hold progress and warnings, which differ from run to run."""
    if "text/html" in output.data:
        return Markup(output.data["text/html"])
    return Markup("<pre>{}</pre>").format(output.data.get("text/plain", ""))
