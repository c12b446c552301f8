from types import SimpleNamespace

import pytest

from twowave.display import text


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((32.579884,), "32.6"),
        ((-1234.5678,), "−1,235"),
        ((-0.0001, 5), "0.00"),
        ((3.2e-9,), "3.20e−09"),
        ((1e9 + 0.25, 1), "1,000,000,000.25"),
        ((0,), "0.00"),
        ((10.552662721893492, 3e-15), "10.6"),
        ((3.9e-16, 2e-7), "3.90e−16"),
    ],
)
def test_numbers(arguments, expected):
    assert text.number(*arguments) == expected


def test_values_in_a_sentence_are_never_markup():
    assert text.sentence("*{a}*", a="<i>*{b}*").strip() == "<p><em>&lt;i&gt;*{b}*</em></p>"


def test_one_quantity_has_one_number_of_decimals():
    sizes = [0.988, 8954.971, 3.254, 2e-15]
    assert list(map(text.writer(sizes, 4), sizes)) == ["0.988", "8,954.971", "3.254", "0.000"]


def test_an_end_near_zero_keeps_its_sign():
    assert text.estimate(SimpleNamespace(mean=20, low=-0.004, high=50))[1] == "−0.004 to 50.000"
    assert text.shares(0.2, 0.0004) == ["20.00%", "0.04%"]
