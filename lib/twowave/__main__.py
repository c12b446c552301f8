import sys

from twowave.commands.cli import main

if __name__ == "__main__":
    sys.exit(main())
