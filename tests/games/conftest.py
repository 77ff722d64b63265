import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpus_file():
    return Path(__file__).with_name("games.json")


@pytest.fixture(scope="session")
def corpus(corpus_file):
    return json.loads(corpus_file.read_text())
