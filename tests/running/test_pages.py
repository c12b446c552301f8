"""An ordinary notebook, rendered."""

import base64
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from nbformat import v4

from support import RENDERED
from twowave import read_result
from twowave.running.pages import Page, render

RESULT = replace(read_result(RENDERED / "shrinkage"), title="A <title>")
PNG = base64.b64encode(b"not really a picture").decode()


def shown(data):
    return v4.new_output("display_data", data)


def rendered(*cells, result=RESULT, pages=(), links=None, home=None, public=True):
    job = SimpleNamespace(name="a", out=Path("out"), links=links or {}, home=home, public=public)
    job.credit = ""
    page = Page(job, {"result.json": result.dumps().encode()}, pages)
    files = render(v4.new_notebook(cells=list(cells)), page)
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
    html, files = rendered(v4.new_markdown_cell("## Mine"), cell, picture, public=False)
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
    assert page.count("<p>kept</p>") == 2
    assert "cannot show an output of type application/javascript" in page
    assert not any(part in page for part in ("a()", "<iframe", 'src="http'))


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
    html, _ = rendered(cell, pages=[Path("out/a/report.html")])
    assert '<a href="../a/report.html#x">a</a> b</p>' in html


def body(*cells, **frame):
    return rendered(*cells, **frame)[0].partition("<main>")[2].partition("</main>")[0]


def output(data, **metadata):
    made = v4.new_output("display_data", data, metadata=metadata)
    return body(v4.new_code_cell("f()", outputs=[made]))


@pytest.mark.parametrize(
    "source",
    [
        '<img src="a b.png" width="9">',
        "![](a%20b.png)",
        "![](<a b.png>)",
        '<img src="attachment:c.png">',
    ],
)
def test_an_image_in_the_folder_is_embedded(source, tmp_path):
    (tmp_path / "a b.png").write_bytes(base64.b64decode(PNG))
    cell = v4.new_markdown_cell(source, attachments={"c.png": {"image/png": PNG}})
    assert f'src="data:image/png;base64,{PNG}"' in body(cell, home=tmp_path)


@pytest.mark.parametrize(
    "name", ["../out.png", "link.png", "data.csv", "no.png", "a" * 300 + ".png"]
)
def test_any_other_image_is_said_to_be_missing(name, tmp_path, capsys):
    (home := tmp_path / "plan").mkdir()
    (tmp_path / "out.png").write_text("private")
    (home / "data.csv").write_text("private")
    (home / "link.png").symlink_to(tmp_path / "out.png")
    tag = f'<img src="{name}">'
    cells = v4.new_markdown_cell(tag), v4.new_code_cell("f()", outputs=[shown({"text/html": tag})])
    html = body(*cells, home=home)
    assert "<img" not in html and html.count(f"cannot show {name}") == 2
    assert "cell 2 (f())" in capsys.readouterr().err


def test_a_scripted_output_gives_way_to_a_picture_or_says_so():
    def chart(name):
        return {"text/html": f'<style>#{name} {{}}</style><div id="{name}"></div><script></script>'}

    pictured = output(chart("a") | {"image/png": PNG}, **{"image/png": {"width": 70}})
    assert f'{PNG}" width="70"' in pictured and "cannot" not in pictured
    told = output(chart("a") | {"text/plain": "Ridge(alpha=2)"})
    assert "Ridge(alpha=2)" in told and "needs scripts" in told
    assert output(chart("viz-1f")) == output(chart("viz-e2")) and "cannot" in output(chart("a"))
    widget = output({"application/vnd.jupyter.widget-view+json": {}, "text/plain": "Slider()"})
    assert "cannot show" in widget and "Slider()" in widget


def test_renamed_ids_keep_their_styles_and_leave_text_alone():
    html = output({"text/html": '<style>#x1 {}</style><p id="x1">#x1</p><a id="mine"></a>'})
    assert (
        '<style>@scope (main) {#output-0 {}}</style><p id="output-0">#x1</p><a id="mine">' in html
    )


def test_latex_output_has_single_backslashes():
    assert output({"text/latex": r"\(a\) and \[b \\[2pt] c\]"}).count("<math") == 2


def test_a_warning_counts_cells_as_the_author_does(capsys):
    tagged = [
        v4.new_code_cell("secret", metadata={"tags": [tag]})
        for tag in ("title", "injected-parameters", "remove-cell")
    ]
    html = body(*tagged, v4.new_markdown_cell(r"So $\nosuch{x}$"), v4.new_raw_cell("<raw>"))
    assert "secret" not in html and "&lt;raw&gt;" in html
    assert capsys.readouterr().err.startswith(r"twowave: cell 3 (So $\nosuch{x}$): ")


def test_a_link_may_point_ahead_to_an_equation_or_a_heading():
    first = v4.new_markdown_cell(r"\eqref{a} \eqref{none}")
    html = body(first, v4.new_markdown_cell("## My Part\n" + r"$$x \tag{7} \label{a}$$"))
    assert '"#a">(7)<' in html and '"#none">(??)<' in html and '<a name="My-Part">' in html


def test_json_is_shown_as_text():
    html = output({"application/json": {"a": "<b>"}, "text/plain": "<IPython.JSON object>"})
    assert '"a": ' in html and "<b>" not in html


def test_broken_html_is_text():
    assert "a &lt;![1] b" in output({"text/html": "a <![1] b"})


def test_no_notebook_can_remove_or_restyle_the_verdict_or_an_amendment():
    amended = replace(RESULT, amendments=[{"reason": "The seed was changed"}])
    hiding = v4.new_markdown_cell("<style>.notice {display: none} } .verdict {opacity: 0}</style>")
    page = rendered(hiding, result=amended)[0]
    header, _, body = page.partition("</header>")
    assert "Not separated" in header and "The seed was changed." in header
    styles = re.findall(r"<style>(.*?)</style>", body)
    assert len(styles) == 2 and all(
        re.fullmatch(r"@scope \(main\) {[^{}]*{[^{}]*}}", s) for s in styles
    )


def test_neighbouring_folded_cells_share_one_closed_toggle():
    def folded(source, new=v4.new_markdown_cell, **more):
        return new(source, metadata={"tags": ["folded"], **more})

    cells = [folded("one", summary="<Why>"), folded("two"), v4.new_markdown_cell("three")]
    cells += [folded("x = 1", v4.new_code_cell), v4.new_markdown_cell("four"), folded("five")]
    found = re.findall(r'(?s)<details class="more">(.*?)</details>', rendered(*cells)[0])
    assert ["".join(each.split()) for each in found] == [
        "<summary>&lt;Why&gt;</summary><p>one</p><p>two</p>",
        "<summary>More</summary><p>five</p>",
    ]


def test_a_page_ends_with_its_ways_onward():
    html, _ = rendered(links={"Sensitivity": "../a b/report.html"})
    onward = re.findall('href="(.*?)"', html.partition("<footer>")[2])
    assert onward == ["#top", "../a%20b/report.html", "result.json"]
