"""The command line that the benchmarks share."""

import argparse
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from .measuring import machine

Row = TypeVar("Row")


@contextmanager
def chosen_with_folder(
    description: str, rows: Mapping[str, Row]
) -> Iterator[tuple[list[Row], Path]]:
    """The rows that were asked for, and the folder for their inputs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("rows", nargs="*", help=f"by default all of: {', '.join(rows)}")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in rows]:
        parser.error(f"there is no row {unknown[0]}; choose from: {', '.join(rows)}")
    with TemporaryDirectory(prefix="shelfsea-bench-") as temporary:
        folder = (options.inputs or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.setdefault("XDG_RUNTIME_DIR", temporary)  # Or Qt warns amid the table.
        print(machine(), end="\n\n")
        yield [rows[name] for name in options.rows or rows], folder
