"""The `ncdialect` command. It parses, prints, and leaves the work to the library."""

import atexit
import gc
import sys
from collections.abc import Sequence

from ncdialect.cli import commands
from ncdialect.cli.arguments import parser, with_dashes_attached
from ncdialect.cli.console import Console
from ncdialect.errors import NcdialectError

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if argv is None:  # A short process of its own. Looking for cycles would take a tenth of it.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = parser().parse_args(with_dashes_attached(words) or ["--help"])
    arguments.typed = words
    with Console() as console:
        try:
            getattr(commands, arguments.command)(arguments, console)
        except (NcdialectError, OSError) as error:
            console.complain("error", error)
        except MemoryError:
            console.complain("error", "Out of memory. Try fewer sites, or shorter texts.")
        except KeyboardInterrupt:
            console.complain("error", "Interrupted.")
            return _INTERRUPTED
        else:
            return 0
    return 1
