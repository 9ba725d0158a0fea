"""Stands in for the constants that the exporter writes."""

from pathlib import Path
from typing import Any

ROOT = Path()
WITHIN_ROOT = ""
CLASSES: dict[str, int] = {}
EXCLUDE: set[str] = set()
DEFAULT_SPLIT = ""
SPLITS: dict[str, Any] = {}
