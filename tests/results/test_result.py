import json

import pytest

import twowave
from support import RENDERED, ROOT


def test_results_and_comparisons_display_as_tables():
    found = twowave.read_result(RENDERED / "shrinkage")
    assert "<td>32.58</td>" in found._repr_html_()
    comparison = twowave.compare(found.cases.baseline, found.cases.followup, seed=1)
    assert f"<td>{comparison.verdict}</td>" in comparison._repr_html_()


@pytest.mark.parametrize("folder", [RENDERED / "shrinkage", ROOT / "tests/format_1/rendered/trial"])
def test_a_stored_result_opens_whole(folder):
    found, text = twowave.read_result(folder), (folder / "result.json").read_text("utf-8")
    assert found.content == json.loads(text) and found.dumps() == text
    assert list(found.cases) == ["baseline", "followup"] and len(found.cases) == found.case_count
