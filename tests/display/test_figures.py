import numpy as np
import pytest

from support import related, run_of, words
from twowave.display import canvas, figures
from twowave.plans.plan import Labels


@pytest.fixture
def shown(monkeypatch):
    found = []
    monkeypatch.setattr(canvas, "show", lambda html, **_: found.append(html))
    return found


def test_a_label_stays_text_in_a_caption_and_in_the_alternative_text(shown):
    run = run_of(*related(30, 0.5), labels=Labels('"><i>', "After", "<u>"))
    figures.followup(run)
    figures.worked_case(run, 0, ["raw"])
    assert "After against &#34;&gt;&lt;i&gt; for 30 cases, with lines of slope 0" in shown[0]
    assert " <u>. The shading" in words(shown[1])
    assert not any("<i>" in html or "<u>" in html for html in shown)


@pytest.mark.parametrize(("values", "event"), [(2, "of 1"), (4, "above each value")])
def test_the_reliability_caption_names_its_event(shown, values, event):
    run = run_of(*np.random.default_rng(0).integers(values, size=(2, 60)))
    figures.reliability(run)
    assert f"probability of a follow-up {event}, against" in words(shown[0])


def test_a_users_own_drawing_keeps_its_height_and_loses_no_label(shown):
    with canvas.figure("own", "exploratory", "A caption.", height=1.5) as ax:
        dots = ax.scatter([0, 1], [0, 1], c=[0, 1e4], label="dots")
        ax.set_yticks([0, 1], ["W" * 12, "w"])
        ax.set(title="A title", xlabel="Two\nlines")
        ax.legend()
        ax.figure.colorbar(dots, label="A bar")
    drawn, size = ax.figure.get_tightbbox(), ax.figure.get_size_inches()
    assert (drawn.min >= 0).all() and (drawn.max <= size).all()
    assert ax.get_position().height * size[1] == pytest.approx(1.5, rel=0.02)
