"""twowave hash"""

from argparse import Namespace

from twowave.plans import code, locks

_BY_SUFFIX = {".py": code.sha256, ".ipynb": code.sha256, ".yaml": locks.plan_sha256}


def main(options: Namespace) -> int:
    for path in options.files:
        print(f"{_BY_SUFFIX.get(path.suffix, locks.file_sha256)(path)}  {path.as_posix()}")
    return 0
