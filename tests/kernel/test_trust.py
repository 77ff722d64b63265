"""`docs/trust.md` lists all that the kernel rests on, with its size. `python -m tests.trusted --write` updates it."""

import re

import pytest

from symgame import library
from tests.trusted import FOLDERS, PACKAGE, PAGE, ROW, measured, modules

MOST_AXIOMS = 60
TEXT = PAGE.read_text(encoding="utf-8")


@pytest.mark.parametrize("row", list(ROW.finditer(TEXT)), ids=lambda row: row[1])
def test_a_figure_is_right(row):
    stated = int(row[3].replace(",", ""))
    assert measured(row) == (stated if row[1] in FOLDERS else pytest.approx(stated, rel=0.1))


def test_the_page_counts_the_library_and_the_total():
    assert {*FOLDERS, "all of these"} <= {row[1] for row in ROW.finditer(TEXT)}


def test_there_are_few_axioms():
    assert 0 < len(library.names_in_folder(library.AXIOMS)) <= MOST_AXIOMS


def test_the_kernel_imports_only_trusted_code():
    base = modules("`kernel/` `library/` `core/` `evaluation/` `notation/*.py` `notation/rules/`")
    used = {name for path in base for name in re.findall(r"from symgame\.(\w+)", path.read_text(encoding="utf-8"))}
    assert used <= {"kernel", "library", "core", "evaluation", "notation", "errors", "limits"}


def test_the_page_names_every_part_of_the_kernel():
    parts = [path for path in (PACKAGE / "kernel").iterdir() if not path.name.startswith("__")]
    names = [f"{path.name}/" if path.is_dir() else path.name for path in parts]
    assert [name for name in names if f"`{name}`" not in TEXT] == []
