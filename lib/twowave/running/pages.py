"""Any executed notebook as a page, through nbconvert and our own template."""

import base64
import mimetypes
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup
from nbconvert.exporters.templateexporter import TemplateExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor, TagRemovePreprocessor
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from twowave.running.prose import Prose, inert

TEMPLATES = Path(__file__).with_name("templates")
# The page has the plan's title, and injected parameters hold paths of the machine.
LEFT_OUT = {"title", "injected-parameters", "remove-cell"}
IMAGES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}


@dataclass(frozen=True)
class Frame:
    """What a page has besides its notebook."""

    title: str
    links: Mapping[str, str] = field(default_factory=dict)  # label -> relative address
    credit: str = ""
    home: Path | None = None  # where the images that its Markdown names are
    figure_files: bool = False
    reachable: Callable[[str], bool] = bool


class _Exporter(TemplateExporter):
    """Looks for templates in our folder alone, so that no user set-up can change a page."""

    def get_template_names(self) -> list[str]:
        return []

    @property
    def template_paths(self) -> list[str]:  # type: ignore[override]
        return [str(TEMPLATES)]


def render(notebook: NotebookNode, frame: Frame) -> dict[str, bytes]:
    """report.html and, if the frame asks for them, each figure as a file."""
    page = _Page(frame)
    exporter = _Exporter(  # type: ignore[no-untyped-call]
        template_file="report.html.j2",
        optimistic_validation=True,
        default_preprocessors=[],
        preprocessors=[
            TagRemovePreprocessor(remove_cell_tags=LEFT_OUT, enabled=True),
            CoalesceStreamsPreprocessor(enabled=True),
        ],
    )
    html, _ = exporter.from_notebook_node(notebook, {"page": page})
    return {"report.html": (html.strip() + "\n").encode(), **page.files}


class _Page:
    """What the template calls for each kind of content. It collects headings and figures."""

    priority = ("text/html", "text/markdown", *IMAGES, "text/latex", "text/plain")

    def __init__(self, frame: Frame) -> None:
        self.frame, self.prose = frame, Prose(frame.reachable)
        self.files: dict[str, bytes] = {}
        self._tables = 0

    def __deepcopy__(self, _: object) -> "_Page":
        return self  # nbconvert copies its resources

    def markdown(self, source: str, attachments: Mapping[str, Any] | None = None) -> Markup:
        return self.prose.cell(source, partial(self._embedded, attachments or {}))

    def code(self, source: str) -> Markup:
        return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())

    def label(self, source: str) -> str:
        """What a fold opens: its first comment, or else its section."""
        comment = re.search(r"(?m)^# (.{1,60}?)\.?$", source)
        return comment[1] if comment else self.prose.section.lstrip("0123456789. ") or "Setting up"

    def text(self, text: str) -> str:
        """Without terminal colours, overwritten lines, or addresses that differ from run to run."""
        return re.sub(r"\x1b\[[\d;]*[a-zA-Z]| at 0x[\da-fA-F]+|[^\n]*\r(?!\n)", "", text).rstrip()

    def html(self, html: str, about: Mapping[str, str] | None = None) -> Markup:
        """`about` comes only with twowave's own output, which is safe and stable as it is."""
        if about is None:
            self._tables += 1
            stable = re.sub(r"\bT_[\da-f]{5}(?![\da-f])", f"T_{self._tables}", html)
            return Markup('<div class="scroll">{}</div>').format(inert(stable))
        if "figure" in about and (drawn := re.search(r"(?s)<svg.*</svg>", html)):
            alone = drawn[0].replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
            alone = re.sub(r' style="max-width[^"]*"', "", alone, count=1)
            link = self._saved(about["figure"], "svg", alone.encode())
            html = html.replace("</figcaption>", f"{link}</figcaption>")
        return Markup(html)

    def image(self, kind: str, data: str) -> Markup:
        svg = kind == "image/svg+xml"
        content = (
            re.sub(r"<dc:date>.*?</dc:date>", "", data).encode() if svg else base64.b64decode(data)
        )
        link = self._saved("plot", IMAGES[kind], content)
        address = _data_address(kind, content)
        return Markup('<div class="image"><img alt="A plot" src="{}">{}</div>').format(
            address, link
        )

    def _saved(self, name: str, suffix: str, content: bytes) -> Markup:
        if not self.frame.figure_files:
            return Markup()
        turn = 1
        while (file := f"figures/{name}{f'-{turn}' * (turn > 1)}.{suffix}") in self.files:
            turn += 1
        self.files[file] = content
        return Markup(' <a class="file" href="{}">{}</a>').format(file, suffix.upper())

    def _embedded(self, attachments: Mapping[str, Any], address: str) -> str:
        name = unquote(address).removeprefix("attachment:")
        for kind, data in attachments.get(name, {}).items():
            return _data_address(kind, base64.b64decode(data))
        kind, home = mimetypes.guess_type(name)[0], self.frame.home
        if home and kind in IMAGES and (home / name).is_file():
            return _data_address(kind, (home / name).read_bytes())
        return (
            address if address.startswith("data:image/") else ""
        )  # nothing is loaded from outside


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
