"""The claims whose truth is known: the corpus, by its `# expect:` comments, and the audit, by its `expect` lines."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from symgame.library import FACTS
from symgame.notation.reader import read_claims, read_file

ROOT = Path(__file__).parent.parent
CORPUS = ROOT / "tests" / "corpus"


@cache
def labelled(path):
    """Each claim of a file that has steps, with `true`, `refuted`, `conditional` or `vacuous`."""
    text = read_file(path)
    comments = {name: label for label, name in re.findall(r"^# expect: (\w+)\n(?:#.*\n)*claim (\S+)", text, re.M)}
    names = {"false": "refuted", "proved": "true", None: "true"}
    claims = [claim for claim in read_claims(text, str(path), FACTS) if claim.steps]
    return [(claim, names.get(label := comments.get(claim.name, claim.expect), label)) for claim in claims]


def corpus_files():
    return [path for path in sorted(CORPUS.glob("*.claims")) if labelled(path)]


def audit_files():
    return sorted((ROOT / "proofs_check").rglob("*.claims"))


def symgame(*arguments, **options):
    """Run the command line in its own process."""
    command = [sys.executable, "-m", "symgame", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
