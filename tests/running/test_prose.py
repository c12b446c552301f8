"""Mathematics is found as Jupyter finds it, and prose stays prose."""

import nbformat
import pytest
from markupsafe import Markup

from twowave.running.jobs import installed_root
from twowave.running.prose import Prose


def rendered(*cells):
    warnings = []
    prose = Prose(bool, warnings.append)
    return "".join(map(prose.cell, cells)), warnings


@pytest.mark.parametrize(
    ("source", "part"),
    [
        (r"$$x \tag{7}$$", "(7)"),
        (r"$$x \tag{7} \label{a}$$ by \eqref{a}", '<a href="#a">(7)'),
        (r"$\mbox{if so}$", "<mtext>if"),
        ("so\n$$\na\n+ b\n\n- c\n$$\nthen", "<mo>+</mo>"),
        ("> $$\n> a\n> $$", '"block"><mi>a</mi></math>'),
        ("\\begin{align}\na_1 &= b \\\\\n* c_2\n\\end{align}", "<mtable"),
        (r"\begin{equation}\begin{split}a &= b\end{split}\end{equation}", "<mtable"),
        (r"\begin{eqnarray*}a &=& b\end{eqnarray*}", "<mtable"),
        (r"\\(a*b*c\\) \\[d\\]", '"block"><mi>d'),
        (r"$\newcommand{\R}[2]{#2#1}$ $\R{a}{b}$", "<mi>b</mi><mi>a</mi>"),
        (r"$\DeclareMathOperator{\Var}{Var}$ $\Var x$", "<mi>Var</mi>"),
        (r"$$\text{if $x$ is}$$", "<mi>x</mi>"),
        ("| a |\n|---|\n| $|x|$ |", "<td><math>"),
        ("the $n$th, $ m $ and m$^2$", "</math>th"),
        (r"pay $5, and $\beta$", "pay $5, and <math>"),
        ("`$` and $x$ and `$`", "<mi>x</mi>"),
        ("## On $x$", '<h2 id="on-x">On <math>'),
    ],
)
def test_a_formula_is_typeset(source, part):
    html, warnings = rendered(source)
    assert part in html and not warnings and "<li>" not in html


@pytest.mark.parametrize(
    "source",
    [
        "df$pre & df$post",
        "df$pre and f(x)$post",
        "$5 or $6",
        "$5-$6",
        "5$ or 6$",
        "$HOME and $PATH",
        "`$a$`",
        "```\n$$a < b$$\n```",
        "    $a < b$",
        "@@formula7@@",
    ],
)
def test_prose_and_code_are_left_alone(source):
    html, warnings = rendered(source)
    assert Markup(html).striptags() == source.strip("`\n ") and not warnings


def test_dollars_in_an_address_stay_there():
    assert '<a href="a/$b$/c">' in rendered("[a](a/$b$/c)")[0]


def test_what_cannot_be_typeset_is_marked_source():
    html, [warning] = rendered(r"$\nosuch{<b>}$ and $x$")
    assert r'<code class="untypeset">$\nosuch{&lt;b&gt;}$</code> and <math>' in html
    assert "nosuch" in warning


def test_task_lists_and_bare_addresses():
    html, _ = rendered("- [x] see https://example.org/a")
    assert "checked" in html and '<a href="https://example.org/a">' in html


def test_every_formula_of_our_own_notebooks_is_typeset():
    files = (installed_root() / "notebooks").glob("*.ipynb")
    cells = [cell for file in files for cell in nbformat.read(file, 4).cells]
    html, warnings = rendered(*(cell.source for cell in cells if cell.cell_type == "markdown"))
    assert not warnings and "$" not in html and "<math" in html
