"""Other projects' own readers, on our files. They are imported late, since only `make test-slow` has them."""

import numpy as np
import pytest

from tests.mixing.chats import stock_chats, talk
from tests.prose import chinese, english

pytestmark = pytest.mark.slow


@pytest.fixture
def built(shop):
    shop.stock().set("mixture.validation", 0.2)
    shop.set("tokenizer", "openai-community/gpt2")
    shop.build()
    return shop


def ids_of(shop, domain):
    """Hugging Face's ids for each training document, with the separator."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(shop.release().folder)
    texts = shop.sql(f"SELECT text FROM documents WHERE split = 'train' AND domain = '{domain}'")
    return sorted([*tokenizer(text)["input_ids"], tokenizer.eos_token_id] for (text,) in texts)


def test_megatron_reads_the_release_and_the_export(built):
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    release = built.release()
    theirs = IndexedDataset(str(release.folder / "train"))
    assert np.array_equal([theirs[row] for row in range(len(theirs))], release.samples)
    built.json("export", "megatron", "--to", "out")
    for line, domain in zip((built.root / "out/blend.txt").read_text().splitlines(), ("en", "zh"), strict=True):
        theirs = IndexedDataset(line.split()[1])
        assert sorted(theirs[row].tolist() for row in range(len(theirs))) == ids_of(built, domain)


def test_datatrove_reads_the_export(built):
    from datatrove.pipeline.tokens.merger import load_doc_ends
    from datatrove.utils.dataset import DatatroveFolderDataset

    built.json("export", "nanotron", "--to", "out")
    folder = built.root / "out/train/zh"
    with (folder / "00000.ds.index").open("rb") as index:
        ends = np.array(load_doc_ends(index), np.int64)
    theirs = DatatroveFolderDataset(str(folder), seq_len=int(ends[-1]) - 1, token_size=2)
    assert sorted(part.tolist() for part in np.split(theirs[0]["input_ids"].numpy(), ends[:-1])) == ids_of(built, "zh")


def test_datasets_loads_the_export_by_its_card(built, tmp_path):
    import datasets

    built.json("export", "parquet", "--to", "out")
    for name, where in (("default", "true"), ("zh", "domain = 'zh'")):
        theirs = datasets.load_dataset(str(built.root / "out"), name, cache_dir=str(tmp_path / "cache"))
        for split in ("train", "validation"):
            ours = built.sql(f"SELECT text FROM documents WHERE split = '{split}' AND {where}")
            assert sorted(theirs[split]["text"]) == sorted(text for (text,) in ours)


def test_a_data_loader_with_workers_gives_the_samples_in_order(built):
    import torch
    from torch.utils.data import DataLoader

    release = built.release()
    plain = torch.cat(list(DataLoader(release, batch_size=8, num_workers=2, multiprocessing_context="spawn")))
    assert plain.dtype == torch.int64 and np.array_equal(plain, release.samples)
    resumed = DataLoader(release.batches(8, rank=1, world_size=2, start_step=3), batch_size=None, num_workers=2)
    for step, batch in enumerate(resumed, 3):
        assert np.array_equal(batch["input_ids"], release[8 * step + 4 : 8 * step + 8])
    assert step == len(release) // 8 - 1


def test_conversations_get_the_ids_of_the_models_own_chat_template(shop):
    from transformers import AutoTokenizer

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    stock_chats(shop).set("tokenizer", name)
    shop.build()
    release, tokenizer = shop.release(), AutoTokenizer.from_pretrained(name)
    ours = [part.tolist() for row in range(len(release)) for part in np.split(release[row], release.boundaries(row))]
    for n in range(12):
        assert tokenizer.apply_chat_template(talk(n, 1 + n % 3)["messages"], return_dict=False) in ours


def test_back_translation_runs_real_sequence_to_sequence_models(shop):
    shop.deliver("small", ["translate English to German: The house is wonderful."])
    shop.deliver("en", [english(n) for n in range(5)] + [chinese(1)])
    shop.set("domains.small.profile", "none")
    models = ["google-t5/t5-small"] * 2
    shop.set("augment.bt", {"method": "back_translation", "domain": "small", "share": 1, "models": models})
    shop.build()
    assert "Haus" in shop.sql("SELECT text FROM augmented")[0][0]
