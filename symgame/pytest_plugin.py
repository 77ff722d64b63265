"""Collects `.claims` files, and `.tex` files that hold a `% symgame:` line. Until then it loads nothing."""

from __future__ import annotations

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symgame")
    group.addoption("--symgame-timeout", type=float, default=10.0, metavar="SECONDS", help="limit for each step (10)")
    group.addoption("--symgame-seed", type=int, default=0, metavar="N", help="seed of the search (0)")
    group.addoption("--symgame-strict", action="store_true", help="fail a claim that is only tested")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".claims" or (file_path.suffix == ".tex" and b"symgame:" in file_path.read_bytes()):
        from symgame.pytest_items import ClaimsFile

        return ClaimsFile.from_parent(parent, path=file_path)
    return None
