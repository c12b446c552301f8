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

from twowave.running.prose import Prose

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
    parts: list[dict[str, Any]] = []
    held: list[str] = []  # code that shows nothing shares a fold with the next that does
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        if cell.cell_type == "raw" or not cell.source.strip() or tags & LEFT_OUT:
            continue
        if cell.cell_type == "markdown":
            parts.append({"prose": prose.cell(cell.source)})
            continue
        held.append(cell.source)
        shown = [_shown(output) for output in cell.outputs if "data" in output]
        if shown or cell is notebook.cells[-1]:
            code, held = _code("\n\n".join(held)), []
            parts.append({"code": code, "shown": shown, "summary": "summary" in tags})
    page = {"parts": parts, "contents": prose.contents, "links": links, "study": study}
    exporter = _Exporter(template_file="report.html.j2", optimistic_validation=True)  # type: ignore[no-untyped-call]
    html, _ = exporter.from_notebook_node(notebook, {"page": page, "title": result["title"]})
    return html.strip() + "\n"


def _code(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())


def _shown(output: NotebookNode) -> Markup:
    """Rich output only. Streams hold progress and warnings, which differ from run to run."""
    if "text/html" in output.data:
        return Markup(output.data["text/html"])
    return Markup("<pre>{}</pre>").format(output.data.get("text/plain", ""))
