"""An ordinary notebook, rendered."""

import base64

import pytest
from nbformat import v4

from twowave.running.pages import Frame, render
from twowave.running.prose import Prose

PNG = base64.b64encode(b"not really a picture").decode()


def shown(data):
    return v4.new_output("display_data", data)


def rendered(*cells, **frame):
    files = render(v4.new_notebook(cells=list(cells)), Frame("A <title>", **frame))
    return files["report.html"].decode(), files


def test_every_kind_of_output_is_kept_in_order():
    outputs = [
        v4.new_output("stream", text="one <b>\n"),
        v4.new_output("stream", text="two\n"),
        shown({"image/png": PNG, "text/plain": "<Figure>"}),
        shown({"text/markdown": "**three** $x^2$"}),
        shown({"text/latex": "$$y_4$$"}),
        shown({"text/html": "<table><tr><td>five</td></tr></table>"}),
        shown({"text/plain": "<Six at 0x7f3a>"}),
    ]
    cell = v4.new_code_cell("# Seven\nf()", outputs=outputs)
    picture = v4.new_markdown_cell(
        "![eight](attachment:a.png)", attachments={"a.png": {"image/png": PNG}}
    )
    html, files = rendered(v4.new_markdown_cell("## Mine"), cell, picture, figure_files=True)
    expected = [
        *['<a href="#mine">', "Code: Seven", "one &lt;b&gt;\ntwo", f"base64,{PNG}"],
        *[
            "<strong>three</strong>",
            "<msup>",
            "<msub>",
            "<td>five</td>",
            "&lt;Six&gt;",
            'alt="eight" src="data:',
        ],
    ]
    places = [html.index(part) for part in expected]
    assert places == sorted(places) and "A &lt;title&gt;" in html
    assert files["figures/plot.png"] == b"not really a picture"


def test_nothing_can_run_or_load():
    html = '<script>a()</script><p onclick="a()">kept</p><a href="JavaScript:a()">b</a><iframe>'
    page, _ = rendered(
        v4.new_markdown_cell(f"{html}\n\n![x](https://example.org/a.png)"),
        v4.new_code_cell(
            "f()", outputs=[shown({"text/html": html}), shown({"application/javascript": "a()"})]
        ),
    )
    assert page.count("<p>kept</p>") == 2 and "application/javascript cannot be shown" in page
    assert not any(part in page for part in ("a()", "<iframe", "example.org"))


def test_what_differs_between_runs_is_left_out():
    def page(uuid, date):
        outputs = [
            shown({"text/html": f'<table id="T_{uuid}"><td id="T_{uuid}_row0"></td></table>'}),
            shown({"image/svg+xml": f"<svg><dc:date>{date}</dc:date></svg>"}),
            v4.new_output("stream", name="stderr", text=date),
        ]
        return rendered(v4.new_code_cell("f()", outputs=outputs))[0]

    assert page("0a1b2", "2026") == page("fe9c3", "2027")


def test_a_link_to_a_page_that_is_not_there_is_plain_text():
    cell = v4.new_markdown_cell("[a](../a/report.html#x) [b](../b/report.html)")
    html, _ = rendered(cell, reachable="a/report.html".__eq__)
    assert '<a href="../a/report.html#x">a</a> b</p>' in html


def test_bad_mathematics_is_an_error():
    with pytest.raises(ValueError, match="nosuch"):
        Prose().cell(r"$\nosuch{x}$")
