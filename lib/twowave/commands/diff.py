"""twowave diff"""

import sys
from argparse import Namespace

from twowave.results import changes


def main(options: Namespace) -> int:
    markdown, different = changes.describe(options.old, options.new)
    sys.stdout.buffer.write(markdown.encode())
    return int(different)
