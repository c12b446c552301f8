import pytest

from twowave import errors


@pytest.mark.parametrize(
    ("word", "unix", "windows"),
    [
        ("-99", "-99", "-99"),
        ("", "''", '""'),
        ("Week 12", "'Week 12'", '"Week 12"'),
        ("won't", "'won'\"'\"'t'", '"won\'t"'),
        ("a&b", "'a&b'", '"a&b"'),
        ('5"', "'5\"'", '"5"""'),
        ("C:\\plan.yaml", "'C:\\plan.yaml'", "C:\\plan.yaml"),
        ("my plans\\", "'my plans\\'", '"my plans\\\\"'),
    ],
)
def test_a_word_is_quoted_for_the_platform(monkeypatch, word, unix, windows):
    for platform, expected in [("linux", unix), ("win32", windows)]:
        with monkeypatch.context() as patch:
            patch.setattr("sys.platform", platform)
            typed = errors.quoted(word)
        assert typed == expected
