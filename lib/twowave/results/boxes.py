"""Reading a page's verdict box back, to see that it says what its result.json says."""

import re

from markupsafe import Markup

from twowave.results.result import Result

_NUMBER = re.compile(r"−?\d[\d,]*(?:\.(\d+))?(?:e([−+]\d+))?")


def disagreement(result: Result) -> str | None:
    """What the page beside a result gets wrong, if there is a page and it gets anything wrong."""
    page = result.folder / "report.html"
    if result.verdict is None or not page.is_file():
        return None
    html = page.read_text("utf-8", "replace")
    if html.count(">Amended.<") < sum(a.get("can_move_verdict", 0) for a in result.amendments):
        return "it leaves out an amendment that can move the verdict"
    box = re.search(r'(?s)<div class="verdict".*?</div>', html)
    parts = re.findall(r"(?s)<p([^>]*)>(.*?)</p>", box[0] if box else "")
    if len(parts) < 3:
        return "it has no verdict box"
    headline, conclusion = (Markup(inner).striptags() for _, inner in parts[:2])
    if not headline.startswith(result.headline):
        return f"it says {headline.removesuffix(' primary')!r}, not {result.headline!r}"
    if conclusion != " ".join(result.conclusion.split()):
        return f"it concludes {conclusion!r}"
    mean, ends = parts[2][1].partition("<strong>")[2], parts[2][1].rpartition("interval")[2]
    shown = [*list(_NUMBER.finditer(mean))[:1], *_NUMBER.finditer(ends)]
    stored = result.primary.mean, result.primary.low, result.primary.high
    if len(shown) != len(stored) or not all(map(_rounds, shown, stored)):
        return f"it gives {Markup(parts[2][1]).striptags()!r}"
    return None


def _rounds(shown: re.Match[str], value: float) -> bool:
    """Whether `value` would be written so, to as many digits."""
    written, power = (text.replace("−", "-") for text in (shown[0], shown[2] or "0"))
    last_digit = 10.0 ** (int(power) - len(shown[1] or ""))
    return abs(float(written.replace(",", "")) - value) <= 0.51 * last_digit + 1e-14 * abs(value)
