import os

import pytest
from hypothesis import settings

from tests.workshop import Workshop

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shop(tmp_path):
    """An empty project with a byte tokenizer."""
    return Workshop(tmp_path / "project")
