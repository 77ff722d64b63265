import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import settings  # noqa: E402

# The corpus holds false claims on purpose. `test_corpus.py` checks it against its labels.
collect_ignore = ["corpus"]
pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
