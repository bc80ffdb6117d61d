import json

import pytest

from corpus_assets import CorpusError
from corpus_assets.project import Project

BASE = "sources:\n  news:\n    path: data\n    license: own\n"


def load(folder, text, encoding="utf-8"):
    (folder / "corpus.yaml").write_bytes(text.encode(encoding))
    return Project.open(folder).recipe


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "    domian: web\n", r"corpus.yaml:5: sources.news.domian: unknown key. Did you mean `domain`"),
        (BASE.replace("license", "licence"), r"corpus.yaml:4: .*Did you mean `license`"),
        (BASE + "mixtrue: {}\n", r"corpus.yaml:5: .*`mixture`"),
        (BASE + "domains:\n  news:\n    rules:\n      to_short: false\n", r"corpus.yaml:8: .*`too_short`"),
        (BASE + "domains:\n  news:\n    rules:\n      too_short:\n        mn: 3\n", r"corpus.yaml:9: .*`min`"),
        (BASE + "domains:\n  news:\n    profile: poetry\n", r"corpus.yaml:7: .*'prose'"),
        (BASE + "domains:\n  newz: {profile: code}\n", r"corpus.yaml:6: .*`news`"),
        (BASE + "mixture:\n  weights: {nwes: 1}\n", r"corpus.yaml:6: .*`news`"),
        (BASE + "mixture:\n  tokens: lots\n", r"corpus.yaml:6: .*50M"),
        (BASE + "    expires: 2028-02-30\n", r"corpus.yaml:5: sources.news.expires"),
        (BASE + "    path: again\n", r"corpus.yaml:5: .*duplicate key"),
        (BASE + "tokenizer: nowhere/tokenizer.json\n", r"corpus.yaml:5: .*no file nowhere"),
        ("sources:\n  news:\n    path: data\n", r"corpus.yaml:2: sources.news.license: missing.*SPDX"),
        ("sources:\n  a|b: {path: x, license: own}\n", r"corpus.yaml:2: .*cannot be a name"),
        ("sources: [\n", r"corpus.yaml:\d: not valid YAML"),
        ("", r"sources: missing"),
        ("- a list\n", r"`key: value` pairs"),
        ("a: &a [*a]\n", r"refers to itself"),
    ],
)
def test_a_mistake_is_told_once_with_its_line_and_its_fix(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message) as caught:
        load(tmp_path, text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_and_windows_files_load_like_plain_yaml(tmp_path, encoding):
    plain = load(tmp_path, BASE)
    as_json = json.dumps({"sources": {"news": {"path": "data", "license": "own"}}}, indent="\t")
    assert load(tmp_path, as_json, encoding) == plain
    assert load(tmp_path, "# 新闻\r\n" + BASE.replace("\n", "\r\n"), encoding) == plain


@pytest.mark.parametrize("count", ["1.5M", "1500k", "1,500,000", "1_500_000", "1.5e6", "1500000"])
def test_counts_are_read_as_people_write_them(tmp_path, count):
    assert load(tmp_path, f"{BASE}mixture:\n  tokens: {count}\n").mixtures["main"].tokens == 1_500_000


def test_yaml_pitfalls_do_not_bite(tmp_path):
    recipe = load(
        tmp_path, "sources:\n  2024: {path: x, license: own}\ndomains:\n  2024:\n    languages: [no]\nmixture:\n"
    )
    assert recipe.domains["2024"].languages == ("no",)


def test_the_schema_for_editors_knows_the_keys_and_the_rules(shop):
    schema = json.loads(shop.run("schema").stdout)
    assert schema["required"] == ["sources"] and schema["additionalProperties"] is False
    assert sorted(schema["$defs"]["Source"]["required"]) == ["license", "path"]
    assert "too_short" in json.dumps(schema["$defs"]["Domain"])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("domains:\n  news: {rules: {too_short: {min：100}}}\n", ":6: the likely cause is the full-width colon"),
        ("    domain：web\n", ":5: the likely cause is the full-width colon"),
        ("mixture: {seed: 1，tokens: 5k}\n", ":5: the likely cause is the full-width comma"),
        ("\tdomain: web\n", ":5: the likely cause is a tab"),
        ("    domain:\xa0web\n", ":5: the likely cause is a full-width or no-break space"),
    ],
)
def test_a_character_that_only_looks_like_yaml_is_named(tmp_path, more, cause):
    with pytest.raises(CorpusError, match=cause):
        load(tmp_path, BASE + more)


def test_chinese_punctuation_in_comments_and_values_is_not_blamed(tmp_path):
    with pytest.raises(CorpusError) as caught:
        load(tmp_path, BASE + "    origin: 来源：网站，论坛  # [注意：甲，乙]\n    domian: web\n")
    assert "likely cause" not in str(caught.value)


def test_a_subfolder_names_the_project_above_it(tmp_path):
    load(tmp_path, BASE)
    (tmp_path / "data").mkdir()
    with pytest.raises(CorpusError, match=f"-C {tmp_path}`"):
        Project.open(tmp_path / "data")


def test_ids_to_take_down_stay_as_they_were_typed(tmp_path):
    assert load(tmp_path, BASE + "takedowns: {ids: [007, 12e45, 1.10, 8]}\n").takedowns.ids == (
        "007",
        "12e45",
        "1.10",
        "8",
    )
