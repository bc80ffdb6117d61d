"""The second and third journeys, in a real browser."""

import re
import sys
import urllib.error
import urllib.request

import dagster as dg
import pytest
from playwright.sync_api import expect

from corpus_assets.demo import write_demo
from corpus_assets.resources.instance import open_instance
from tests.ui import browser_page, finished_backfills, materialise_all, serving
from tests.workshop import Workshop

pytestmark = pytest.mark.slow
CAUSE = "domains.chinese.rules.too_short.min: 30 → 100"


@pytest.fixture
def page():
    expect.set_options(timeout=60_000)
    with browser_page() as opened:
        yield opened


def test_an_edit_is_backfilled_and_traced_in_the_ui(page, tmp_path):
    write_demo(tmp_path / "demo")
    shop = Workshop(tmp_path / "demo")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with serving([sys.executable, "-m", "corpus_assets"], shop.root) as url:
        materialise_all(page, url)
        assert finished_backfills(url, 1) == ["COMPLETED_SUCCESS"]
        instance = open_instance(shop.root)
        cursor = instance.event_log_storage.get_maximum_record_id()

        recipe = shop.root / "corpus.yaml"
        recipe.write_text(recipe.read_text().replace("min: 30", "min: 100"))
        materialise_all(page, url)
        assert finished_backfills(url, 2) == ["COMPLETED_SUCCESS"] * 2

        def recomputed(asset):
            found = instance.fetch_materializations(
                dg.AssetRecordsFilter(dg.AssetKey(asset), after_storage_id=cursor), 99
            )
            made = [record.asset_materialization for record in found.records]
            return {one.partition for one in made if one.metadata["recomputed"].value}

        chinese = {"forum|2026-03-08", "town_news|2026-03-01", "town_news|2026-03-08"}
        assert recomputed("verdicts") == chinese
        assert recomputed("tokens") <= chinese and not recomputed("signals") and not recomputed("extracted")
        assert len(shop.json("log")) == 2

        page.goto(f"{url}/assets/snapshot")
        expect(page.get_by_text(shop.snapshot.id).first).to_be_visible()
        report = page.locator("a[href^='/reports/']").first.get_attribute("href")
        row = page.get_by_role("row").filter(has_text="what changed")
        expect(row).to_contain_text(CAUSE)
        expect(row).to_contain_text("verdicts")
        row.get_by_role("link", name="forum|2026-03-08").click()
        expect(page).to_have_url(re.compile("/assets/verdicts"))
        expect(page.get_by_text(CAUSE).first).to_be_visible()

        page.goto(url + report)
        expect(page.get_by_role("heading", name="Funnel")).to_be_visible()
        with pytest.raises(urllib.error.HTTPError, match="400"):
            urllib.request.urlopen(urllib.request.Request(url + report, headers={"Host": "elsewhere.example"}))
    assert all(request.startswith((url, "blob:", "data:")) for request in requests)
