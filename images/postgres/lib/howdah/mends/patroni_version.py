"""Fails the image's build unless its Patroni is one whose internals the mends were written for."""

import sys

from patroni.version import __version__

WRITTEN_FOR: tuple[str, ...] = ("4.0.7",)

if __version__ not in WRITTEN_FOR:
    sys.exit(
        f"Patroni is {__version__}, but lib/howdah/mends was written for {', '.join(WRITTEN_FOR)}. Check each mend"
    )
