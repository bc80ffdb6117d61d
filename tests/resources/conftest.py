import shutil

import pytest

from tests.prose import chinese, english
from tests.workshop import Workshop


@pytest.fixture(scope="session")
def _large(tmp_path_factory):
    """Enough text to start workers for, with the train.bin that one process makes of it."""
    shop = Workshop(tmp_path_factory.mktemp("large") / "project")
    for day in range(1, 9):
        shop.deliver("zh", [chinese((day, n % 140), 80) for n in range(150)], f"2026-03-0{day}.jsonl")
        shop.deliver("en", [english((day, n), 80) for n in range(150)], f"2026-03-0{day}.jsonl")
    shop.set("domains", {name: {"profile": "none"} for name in ("zh", "en")})
    shop.build()
    return shop


@pytest.fixture
def large(_large, tmp_path):
    """Not yet built, and with no pins."""
    shop = Workshop(tmp_path / "project")
    shutil.copytree(_large.root / "data", shop.root / "data")
    shutil.copy(_large.root / "corpus.yaml", shop.root)
    shop.expected = _large.train
    return shop
