"""What an exported loader.py does when it is run."""

import argparse
import itertools
import sys
from collections.abc import Callable

from ._base import BaseLoader
from ._errors import BatchscopeError


def main(make_loader: Callable[[str | None], BaseLoader]) -> None:
    parser = argparse.ArgumentParser(description="Prints the shapes of each batch.")
    parser.add_argument("split", nargs="?")
    parser.add_argument("--batches", type=int, help="stop after this many")
    arguments = parser.parse_args()
    try:
        with make_loader(arguments.split) as loader:
            for number, batch in enumerate(itertools.islice(loader, arguments.batches)):
                print(number, {name: tuple(getattr(value, "shape", ())) or "list" for name, value in batch.items()})
    except BatchscopeError as error:
        sys.exit(str(error))
