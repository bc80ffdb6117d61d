"""Small tables that people fill in, as their tools save them."""

import gzip

import pytest

from corpus_assets import CorpusError
from corpus_assets.cleaning.decisions import read_decisions
from corpus_assets.cleaning.examples import examples
from corpus_assets.cleaning.lists import given
from corpus_assets.dedup.eval_items import read_items
from corpus_assets.labeling.task import Task
from corpus_assets.privacy.listed import entries
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.cleaning import Classifier, EntryList
from corpus_assets.recipe.compliance import Takedowns
from corpus_assets.recipe.dedup import EvalSet
from corpus_assets.recipe.labels import LabelSet
from corpus_assets.training.logs import read_log
from corpus_assets.training.scores import read_scores


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return save


def test_a_list_from_a_spreadsheet_loses_its_quotes_and_padding(saved):
    path = saved("a.csv", 'sep=,\n"one, two",\nexample.org,,\nthree;;\n# a, remark\n')
    assert given(EntryList(files=[path])) == ["one, two", "example.org", "three"]
    with pytest.raises(CorpusError, match=r"b\.csv:2 has several cells"):
        given(EntryList(files=[saved("b.csv", "example.org\nexample.com,spam\n")]))


def test_an_id_that_pandas_made_a_float_is_still_that_id(saved):
    path = saved("a.jsonl", '{"id": 17.0, "decision": "Drop", "source": "Web"}\n')
    assert read_decisions(RecipeFile.model_validate(path), "web") == {"17": "drop"}
    assert list(entries(Takedowns(file=saved("b.jsonl", '{"id": 17.0, "url": NaN}\n')))) == ["17"]


def test_rulings_and_audits_find_an_item_that_became_a_float(saved):
    votes = saved("votes.csv", "item,annotator,label\n12,ann,yes\n12,bo,no\n")
    audit = saved("audit.csv", "batch,item,annotator,vote,verdict\nvotes,12.0,ann,yes,ok\n")
    task = Task("t", LabelSet(path=votes, audits=audit, arbitration=saved("ruled.csv", "item,label\n12.0,no\n")))
    assert task.table("labels")["item", "label", "decided_by"].rows() == [("12", "no", "arbitration")]
    assert task.table("audits")["item"].to_list() == ["12"]


def test_a_label_is_one_however_it_is_written_and_nan_is_none(saved):
    labels = {"a": "2", "b": '"2.0"', "c": '"２"', "d": "0", "e": "NaN"}
    path = saved("a.jsonl", "".join(f'{{"text": "{text}", "label": {label}}}\n' for text, label in labels.items()))
    texts, shares = examples("c", Classifier(labels=path, label="2"), None)
    assert dict(zip(texts, shares, strict=True)) == {"a": 1, "b": 1, "c": 1, "d": 0}


def test_options_go_by_their_letters_and_questions_are_normalised_as_documents_are(saved):
    path = saved("a.csv", "answer,C,B,A,question\nA,three,two,one,Which num\xadber?\n")
    (item,) = read_items("e", EvalSet(path=path))
    assert (item.question, item.options, item.answer) == ("Which number?", ("one", "two", "three"), "one")


def test_scores_may_have_titles_decimal_commas_and_wide_digits(saved, tmp_path):
    path = saved("a.csv", "Results;March\nskill;score\ngsm8k;0,415\nmmlu;52,5%\n中文;０．３\n")
    assert read_scores([path], tmp_path) == {"gsm8k": 0.415, "mmlu": 0.525, "中文": 0.3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score\n0.4\n0.5\n", "needs its `skill`"),
        ("skill,score\na,0.4\na,0.5\n", "a.csv:3: `a` has a second score"),
        ("skill,score\n", "holds no score"),
        ("skill;score\na;1,234\n", "not a number"),
    ],
)
def test_doubtful_scores_are_refused(saved, tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read_scores([saved("a.csv", text)], tmp_path)


def test_a_log_names_its_domains_in_any_case_and_one_cut_short_is_refused(tmp_path):
    content = gzip.compress(b"STEP\tWEB\n1\t2,5\n2\t2,25\n")
    (path := tmp_path / "log.gz").write_bytes(content)
    assert read_log(path, ["web"]).losses.rows() == [(1, "web", 2.5), (2, "web", 2.25)]
    path.write_bytes(content[:-12])
    with pytest.raises(CorpusError, match="cut short"):
        read_log(path)
