from collections import Counter

from benchmarks.writers import delimited, jsonl, sqlite
from corpus_assets.intake.deliveries import find_partitions
from tests.prose import chinese, english

CHATS = [{"instruction": english(n, 1), "input": "", "output": english(-n - 1, 3)} for n in range(5)]


def texts(name, write=english, field="text"):
    return [{"id": f"{name}{n}", field: write((name, n), 30)} for n in range(8)]


def init(shop, *arguments):
    found = shop.json("init", *arguments, "--license", "own", "--model", "tokenizer.json")
    return {source["source"]: source for source in found["sources"]}, found["notes"]


def test_a_mixed_folder_gives_a_recipe_that_builds_as_it_is(shop):
    for day in (1, 2):
        shop.write(f"data/news-2026-03-0{day}.jsonl", texts(f"news{day}", chinese))
    shop.write("data/论坛 [旧].csv", delimited(texts("forum", chinese, "帖子"), ";").decode().encode("gbk"))
    shop.write("data/chat.json", jsonl(CHATS))
    shop.write("data/site.db", sqlite(posts=texts("posts"), counts=[{"n": 1}]))
    shop.write("data/repo/main.py", "def double(number):\n    return number * 2\n")
    shop.write("data/repo/package.json", '{"name": "x"}')
    shop.write("data/books/README.md", "About these files.")
    shop.write("data/books/part-0.jsonl", texts("books"))
    shop.write("data/scan.pdf", "%PDF-1.4")
    sources, notes = init(shop, "data")
    profiles = {"books": "prose", "chat": "chat", "news": "prose", "repo": "code", "posts": "prose", "论坛_旧": "prose"}
    assert {name: source["profile"] for name, source in sources.items()} == profiles
    assert (sources["news"]["dates"], sources["news"]["languages"]) == ("2: 2026-03-01 to 2026-03-02", "zh")
    assert all(any(word in note for note in notes) for word in ("scan.pdf", "table counts", "`帖子`"))
    shop.build()
    counts = dict(shop.sql("SELECT source, count(*) FROM documents GROUP BY 1"))
    assert counts == {"books": 8, "chat": 5, "news": 16, "repo": 2, "posts": 8, "论坛_旧": 8}


def test_dated_folders_are_deliveries_of_one_source(shop):
    for day in ("2026-03-01", "2026-03-02"):
        shop.write(f"crawl/{day}/part.jsonl", texts(day))
    init(shop, shop.root / "crawl")
    assert {name: source.path for name, source in shop.project.recipe.sources.items()} == {"crawl": "crawl"}


def test_fine_tuning_takes_the_conversations_only(shop):
    shop.write("data/chat.jsonl", CHATS)
    shop.write("data/news.jsonl", texts("news"))
    assert "--model" in shop.refusal("init", "data", "--for", "sft")
    assert "Found no preference pairs" in shop.refusal("init", "data", "--for", "preference", "--model", "m/m")
    sources, notes = init(shop, "data", "--for", "sft")
    assert list(sources) == ["chat"] and "news.jsonl" in notes[0]
    assert shop.project.recipe.mixtures["main"].kind == "sft"


def test_without_a_licence_it_says_what_to_do_and_it_never_overwrites(shop):
    shop.write("a.jsonl", texts("a"))
    assert "nothing at b.jsonl" in shop.refusal("init", "b.jsonl")
    assert "set each `license`" in shop.run("init", "a.jsonl").stdout
    assert shop.project.recipe.sources["a"].license == "unknown"
    assert "exists already" in shop.refusal("init", "a.jsonl")


def test_posts_in_lines_are_split_and_running_text_is_not(shop):
    shop.write("data/posts/all.txt", "\n".join(chinese(n, 2) for n in range(150)))
    story = (f"Then hero{n // 6} took the road{n // 6} to town{n // 4}, with friend{n // 9}." for n in range(150))
    shop.write("data/book/all.txt", "\n".join(story))
    _, notes = init(shop, "data")
    assert {name: source.split for name, source in shop.project.recipe.sources.items()} == {
        "posts": "line",
        "book": "file",
    }
    assert all(any(told in note for note in notes) for told in ("posts`: each line", "book`: each file"))


def test_dates_in_titles_make_no_deliveries(shop):
    for day, title in enumerate(["户口", "森林", "草原", "渔业", "铁路", "邮政"], 1):
        shop.write(f"data/laws/{title}条例(1958-01-0{day}).txt", chinese(day, 30))
        shop.write(f"data/daily/news-2026-03-0{day}.txt", english(day, 30))
    init(shop, "data")
    dates = Counter(partition.source for partition in find_partitions(shop.project, remember=False).values())
    assert dates == {"laws": 1, "daily": 6}
