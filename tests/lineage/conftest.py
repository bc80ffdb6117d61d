import shutil
from copy import deepcopy

import pytest

from tests.prose import chinese, english
from tests.workshop import Workshop


@pytest.fixture(scope="session")
def _story(tmp_path_factory):
    """The five builds of docs/regressions.md. The third tightens a rule and wipes out most of `zh`."""
    shop = Workshop(tmp_path_factory.mktemp("story") / "project").stock()
    edits = [
        lambda: None,
        lambda: shop.deliver("zh", [chinese(n, 4 + n) for n in range(12)], "2026-03-09.jsonl"),
        lambda: (shop.set("domains.zh.rules.too_short.min", 280), shop.set("mixture.seed", 7)),
        lambda: shop.deliver("en", [english(n) for n in range(6)], "2026-03-16.jsonl"),
        lambda: shop.set("mixture.weights", {"zh": 1, "en": 5}),
    ]
    shop.ids, shop.trains = [], []
    for edit in edits:
        edit()
        shop.build()
        shop.ids.append(shop.snapshot.id)
        shop.trains.append(shop.train)
    return shop


@pytest.fixture
def story(_story, tmp_path):
    shutil.copytree(_story.root, tmp_path / "story", symlinks=True)
    shop = Workshop(tmp_path / "story")
    shop.recipe, shop.ids, shop.trains = deepcopy(_story.recipe), _story.ids, _story.trains
    return shop
