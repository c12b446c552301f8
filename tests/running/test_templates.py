"""The pages in a real browser."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import sync_playwright

from support import PLANS, RENDERED, Folder, locked, needs, page, people, result

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
PAGES = ["index.html", *(f"{name}/report.html" for name in [*PLANS, "sensitivity"])]
pytestmark = needs(CHROMIUM, "Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def opened(browser, path, width):
    """A tab on a page that is self-contained, fits the window, and has no dead link."""
    tab, requests = browser.new_page(viewport={"width": width, "height": 900}), []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: requests.append(message.text))  # a blocked load shows here
    tab.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert tab.locator("script, img, link, iframe, details[open]").count() == 0
    tab.evaluate("document.querySelectorAll('details.more').forEach(d => d.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    ids = tab.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(ids) == len(set(ids))
    for link in map(urlparse, tab.evaluate("[...document.links].map(a => a.href)")):
        if link.scheme == "file":
            target = Path(unquote(link.path)).read_text("utf-8")
            assert not link.fragment or f'id="{link.fragment}"' in target
    for figure in tab.locator("figure.plot").all():
        assert figure.locator("svg").get_attribute("aria-label")
        assert figure.locator("figcaption").inner_text()
    clipped = """[...document.querySelectorAll('svg text')].filter(text => {
        const t = text.getBoundingClientRect(), s = text.closest('svg').getBoundingClientRect();
        return Math.max(s.left - t.left, t.right - s.right, s.top - t.top, t.bottom - s.bottom) > 1
    }).map(text => text.textContent)"""
    assert tab.evaluate(clipped) == []
    sizes = """[...document.querySelectorAll('svg text')].map(text =>
        parseFloat(getComputedStyle(text).fontSize) * text.closest('svg').getScreenCTM().a)"""
    assert min(tab.evaluate(sizes)) >= 11
    sizes = """[...document.querySelectorAll('table, table *')].map(part =>
        parseFloat(getComputedStyle(part).fontSize))"""
    assert width > 480 or min(tab.evaluate(sizes), default=13) >= 13
    return tab


@pytest.mark.parametrize("width", [375, 1440])
@pytest.mark.parametrize("name", PAGES)
def test_the_studys_pages(browser, name, width):
    tab = opened(browser, RENDERED / name, width)
    assert (RENDERED / name).stat().st_size < 400_000
    for fold in tab.locator("details summary").all():
        fold.scroll_into_view_if_needed()
        before = fold.bounding_box()
        fold.click()
        assert fold.bounding_box() == before and len(fold.inner_text()) > len("Code: ")
    assert tab.locator("details[open]").count() == tab.locator("details").count()
    tab.evaluate("document.querySelectorAll('details.more').forEach(d => d.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    wide = "[...document.querySelectorAll('.code pre')].some(e => e.scrollWidth > e.clientWidth)"
    assert not tab.evaluate(wide)


def test_the_index_fits_one_screen_and_links_to_everything(browser):
    tab = opened(browser, RENDERED / "index.html", 1440)
    assert tab.evaluate("document.documentElement.scrollHeight") == 900
    linked = set(tab.evaluate("[...document.links].map(a => a.href)"))
    assert {path.as_uri() for path in RENDERED.glob("*/*")} <= linked


@pytest.mark.parametrize("plan", PLANS)
def test_a_plans_page_opens_with_its_answer_and_shows_its_checks(browser, plan):
    tab, found = opened(browser, RENDERED / plan / "report.html", 1440), result(RENDERED / plan)
    top, checks = tab.inner_text("header"), tab.inner_text(".checks")
    assert all(part in top for part in [found["question"], found["conclusion"], *found["limits"]])
    assert all(check["sha256"] in checks for check in found["checks"])
    assert tab.locator("math").count() and "assert" in tab.locator(".shown").first.inner_text()
    assert {"The verdict", "Checks", "← The study"} <= {
        *tab.locator(".contents a").all_inner_texts()
    }


@pytest.mark.parametrize("width", [375, 1440])
def test_users_text_stays_text(browser, hostile, width):
    rendered = hostile / "trial/rendered"
    opened(browser, rendered / "trial-sensitivity/report.html", width)
    tab = opened(browser, rendered / "trial/report.html", width)
    assert tab.inner_text("h1") == tab.title() == result(rendered / "trial")["title"]
    assert "_$a$ <i>" in tab.inner_text("main")
    assert any(
        text.startswith("_$a$ <i>: ") for text in tab.locator("svg text").all_text_contents()
    )
    tab.goto((rendered / "trial/figures/followup.svg").as_uri())
    assert "pre (<b>$ or $</b>)" in tab.locator("svg text").all_text_contents()


def test_a_large_cohort_makes_a_small_page(browser, tmp_path):
    table = people(20_000).round()
    plan = locked(tmp_path, table.assign(pre=table.pre * 1000, post=table.post * 1000))
    Folder(tmp_path).run("run", plan, "--resamples", 500, "--out", "out")
    opened(browser, tmp_path / "out/trial/report.html", 375)
    assert len(page(tmp_path / "out/trial").encode()) < 400_000
