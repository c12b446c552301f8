import numpy as np
import pandas as pd

from twowave.results import audits


def test_it_writes_what_pandas_would_and_reads_back_every_digit(tmp_path):
    random = np.random.default_rng(0)
    values = [
        *random.normal(size=5000) * 10.0 ** random.integers(-30, 30, 5000),
        0,
        -0.0,
        1e-4,
        1e16,
    ]
    ids = [f'a,"{k}"\n' if k % 7 else f"00{k}" for k in range(len(values))]
    table = pd.DataFrame({"id": ids, "x": values, "whole": np.arange(len(values))})
    content = audits.dumps({"id": ids, "x": table.x, "whole": table.whole})
    assert content == table.to_csv(index=False, lineterminator="\n").encode()
    (tmp_path / "audit.csv").write_bytes(content)
    assert audits.load(tmp_path / "audit.csv").to_dict("list") == table.to_dict("list")


def test_blanks_and_formulas():
    assert (
        audits.dumps({"id": ["=a"], "x": np.array([np.nan]), "y": np.array([True])})
        == b"id,x,y\n'=a,,1\n"
    )
