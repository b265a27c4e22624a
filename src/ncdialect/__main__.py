"""Run the command line as `python -m ncdialect`."""

import sys

from ncdialect.cli import main

if __name__ == "__main__":
    sys.exit(main())
