"""Newer minor versions let a logical slot use only the output plugins that a parameter lists."""

import os
from pathlib import Path

PARAMETER = "output_plugin_libraries"


def has_library(name: str) -> bool:
    return Path(f"/usr/lib/postgresql/{os.environ['PG_MAJOR']}/lib/{name}.so").exists()


def plugin_defaults() -> str:
    """A line of postgresql.conf that allows the one which the full variant adds. The user's parameters override it."""
    sample = Path(f"/usr/share/postgresql/{os.environ['PG_MAJOR']}/postgresql.conf.sample")
    is_needed = has_library("wal2json") and PARAMETER in sample.read_text()
    return f"{PARAMETER} = 'pgoutput, test_decoding, wal2json'\n" if is_needed else ""
