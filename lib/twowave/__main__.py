import sys

from twowave.commands.cli import console

if __name__ == "__main__":
    sys.exit(console())
