"""Any executed notebook as a page, through nbconvert and our own template."""

import base64
import json
import mimetypes
import re
import sys
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup
from nbconvert.exporters.templateexporter import TemplateExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer
lazy from bs4 import BeautifulSoup

from twowave.display import text
from twowave.results.result import Result
from twowave.running.jobs import Job
from twowave.running.prose import Prose

TEMPLATES = Path(__file__).with_name("templates")
IMAGES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}
ACTIVE = re.compile(r"<(script|i?frame|object|embed|video|audio|canvas|form)\b", re.IGNORECASE)
ADDRESS = r" at 0x[\da-fA-F]+"


def render(notebook: NotebookNode, page: Page) -> dict[str, bytes]:
    """report.html and, for a user's plan, each figure as a file."""
    exporter = TemplateExporter(
        template_name=str(TEMPLATES),  # our folder alone, so that no user set-up can change a page
        template_paths=[str(TEMPLATES)],
        template_file="report.html.j2",
        optimistic_validation=True,
        default_preprocessors=[CoalesceStreamsPreprocessor(enabled=True)],
    )
    known = {"page": page, "images": IMAGES, "needs_scripts": ACTIVE.search, "top": text.top}
    exporter.environment.globals.update(known)
    html, _ = exporter.from_notebook_node(notebook)
    # A reference to a later equation learns its number only now.
    html = re.sub(r'(?s)(href="#([^"]+)">)\(\?\?\)(?=.*? id="\2"><mtext>(.*?)<)', r"\1\3", html)
    return {"report.html": (html.strip() + "\n").encode(), **page.files}


class Page:
    """What the template calls for each kind of content. It collects headings and figures."""

    def __init__(self, job: Job, files: Mapping[str, bytes], pages: Container[Path]) -> None:
        """`files` are what the job's notebook wrote. Links may lead to the `pages` of this run."""
        self.job, self.result = job, Result.of(json.loads(files["result.json"]), job.name)
        self.links = {**job.links, **{name: name for name in sorted(files, reverse=True)}}
        self.prose = Prose(lambda to: job.out / to in pages or (job.out / to).exists(), self.warn)
        self.files: dict[str, bytes] = {}
        self._cell, self._number, self._ids = NotebookNode(), 0, 0

    def begin(self, cell: NotebookNode, number: int) -> None:
        self._cell, self._number = cell, number

    def warn(self, message: str) -> None:
        start = " ".join(self._cell.source.split())[:40]
        print(f"twowave: cell {self._number} ({start}): {message}", file=sys.stderr)

    def missing(self, what: str = "content that needs scripts, a frame or a player") -> Markup:
        self.warn(message := f"The page cannot show {what}.")
        return Markup('<small class="missing">{}</small>').format(message)

    def markdown(self, source: str, *, latex: bool = False) -> Markup:
        if latex:  # Markdown wants \\( for \(
            source = re.sub(r"(?<!\\)\\[][()]", r"\\\g<0>", source)
        html = self.prose.cell(source)
        return Markup(self._inert(html) if "<" in source or "![" in source else html)

    def code(self, source: str) -> Markup:
        return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())

    def plain(self, output: str) -> str:
        """Without terminal colours, overwritten lines, or addresses that differ from run to run."""
        return re.sub(rf"(?m)^.*\r(?!\n)|\x1b\[[\d;]*[a-zA-Z]|{ADDRESS}", "", output).rstrip()

    def html(self, html: str, about: Mapping[str, str] | None = None) -> Markup:
        """`about` comes only with twowave's own output, which is safe and stable as it is."""
        if about is None:
            return Markup(f'<div class="scroll">{self._stable(self._inert(html))}</div>')
        html = "".join(html.split(text.FRAMED)[::2])
        if "figure" in about and (drawn := re.search(r"(?s)<svg.*</svg>", html)):
            alone = drawn[0].replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
            alone = re.sub(r' style="max-width[^"]*"', "", alone, count=1)
            link = self._saved(about["figure"], "svg", alone.encode())
            html = html.replace("</figcaption>", f"{link}</figcaption>")
        return Markup(html)

    def image(self, kind: str, data: str) -> tuple[str, Markup]:
        content = self._stable(data).encode() if kind == "image/svg+xml" else base64.b64decode(data)
        return base64.b64encode(content).decode(), self._saved("plot", IMAGES[kind], content)

    def _saved(self, name: str, suffix: str, content: bytes) -> Markup:
        if self.job.public:
            return Markup()
        file, turn = f"figures/{name}.{suffix}", 1
        while file in self.files:
            turn += 1
            file = f"figures/{name}-{turn}.{suffix}"
        self.files[file] = content
        return Markup(' <a class="file" href="{}">{}</a>').format(file, suffix.upper())

    def _stable(self, markup: str) -> str:
        """With ids numbered in order, since libraries draw them at random, and with no date."""
        ids = re.findall(r'<(?!a )[^<>]* id="([\w-]+)"', markup)
        names = {old: f"output-{n}" for n, old in enumerate(ids, self._ids)}
        self._ids += len(ids)

        def renamed(tag: re.Match[str]) -> str:
            use = r'(#| id="| for=")([\w-]+)'
            return re.sub(use, lambda found: found[1] + names.get(found[2], found[2]), tag[0])

        markup = re.sub(f"<dc:date>.*?</dc:date>|{ADDRESS}", "", markup)
        return re.sub(r"(?s)<style.*?</style>|<[^<>]+>", renamed, markup)

    def _inert(self, html: str) -> str:
        """Without whatever could run or load something. The page's own policy forbids that too."""
        html = re.sub(r"<!\[(?!CDATA\[)", "&lt;![", html)  # which the parser would reject
        soup = BeautifulSoup(html, "html.parser")
        for tag in soup.find_all(True):
            for name, value in list(tag.attrs.items()):
                script = "javascript:" in "".join(str(value).lower().split())
                if script or name.startswith("on") or name == "srcset":
                    del tag[name]
            if tag.name in ("link", "meta", "base") or ACTIVE.fullmatch(f"<{tag.name}"):
                tag.extract()
            elif tag.name == "style":
                tag.replace_with(BeautifulSoup(_scoped(tag.get_text()), "html.parser"))
            elif tag.name == "img":
                address = str(tag.get("src", ""))
                tag["src"] = self._embedded(address)
                if not tag["src"]:
                    note = self.missing(f"{address}, which is not an image in the plan's folder")
                    tag.replace_with(BeautifulSoup(note, "html.parser"))
        return f"{soup}{self.missing()}" if ACTIVE.search(html) else str(soup)

    def _embedded(self, address: str) -> str:
        """An image as data, or nothing if it would have to come from outside."""
        name = unquote(address).removeprefix("attachment:")
        for kind, data in self._cell.get("attachments", {}).get(name, {}).items():
            return f"data:{kind};base64,{data}"
        kind, home = mimetypes.guess_type(name, strict=False)[0] or "", self.job.home
        with suppress(OSError, ValueError):
            inside = home and (file := (home / name).resolve()).is_relative_to(home.resolve())
            if inside and kind.startswith("image/"):
                return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
        return address if address.startswith("data:image/") else ""


def _scoped(css: str) -> str:
    """Each rule on its own, and only for the notebook's part of the page, not for the verdict."""
    plain = re.sub(r"(?s)/\*.*?\*/|@media[^{]*\{.*?\}\s*\}", "", css)
    rules = re.findall(r"[^{}]+\{[^{}]*\}", plain)
    return "".join(f"<style>@scope (main) {{{rule}}}</style>" for rule in rules)
