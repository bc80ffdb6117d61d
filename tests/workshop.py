"""A throw-away project for a test."""

import json
import shutil
from pathlib import Path

from click.testing import CliRunner
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from corpus_assets import open_release
from corpus_assets.cli import corpus
from corpus_assets.engine.build import Build
from corpus_assets.engine.catalog import open_catalog
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.project import Project
from corpus_assets.stage.compute import Inline
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.views import connect
from tests.prose import chinese, english


def byte_tokenizer():
    """One token a byte, and `<|endoftext|>` as id 256."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({character: place for place, character in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>"])
    return tokenizer


class Workshop:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        byte_tokenizer().save(str(self.root / "tokenizer.json"))
        self.recipe = {
            "tokenizer": "tokenizer.json",
            "sources": {},
            "mixture": {"sequence_length": 64, "validation": 0},
        }

    def write(self, name, content):
        """Bytes, text, or JSONL from a list of records or of texts."""
        if isinstance(content, list):
            records = [item if isinstance(item, dict) else {"text": item} for item in content]
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def deliver(self, source, content, file="part.jsonl"):
        """Writes a file of a source, adding the source to the recipe if it is new. Texts get ids."""
        if isinstance(content, list):
            stem = file.partition(".")[0]
            content = [
                item if isinstance(item, dict) else {"id": f"{source}/{stem}/{place}", "text": item}
                for place, item in enumerate(content)
            ]
        self.recipe["sources"].setdefault(source, {"path": f"data/{source}", "license": "own"})
        self.set()
        return self.write(f"data/{source}/{file}", content)

    def stock(self, documents=12):
        """Sources `zh` and `en`, each delivered on 2026-03-01 and 2026-03-02, with documents of varied length."""
        for source, write in (("zh", chinese), ("en", english)):
            for date in ("2026-03-01", "2026-03-02"):
                self.deliver(source, [write((date, n), 4 + n % 12) for n in range(documents)], f"{date}.jsonl")
        return self

    def set(self, key=None, value=None):
        """Sets a dotted key of the recipe, or with None removes it, and saves the recipe."""
        if key:
            *parents, last = key.split(".")
            section = self.recipe
            for parent in parents:
                section = section.setdefault(parent, {})
            section[last] = value
            if value is None:
                del section[last]
        self.write("corpus.yaml", json.dumps(self.recipe, indent=1, ensure_ascii=False))

    @property
    def project(self):
        return Project.open(self.root)

    def build(self, targets=None, compute=None):
        """Runs the engine without Dagster, which is quicker, and returns what it computed: {asset: [keys]}."""
        with self.project.store.locked():
            build = Build(Survey(self.project), compute or Inline(), connect)
            build.run(targets or Targets())
        return {asset: sorted(keys) for asset, keys in build.computed.items()}

    def fresh(self):
        """A built copy with an empty store and the same pins."""
        root = self.root.with_name(f"{self.root.name}-fresh")
        shutil.rmtree(root, ignore_errors=True)
        other = Workshop(root)
        built = shutil.ignore_patterns(".corpus", "releases", "catalog.duckdb")
        shutil.copytree(self.root, root, ignore=built, dirs_exist_ok=True)
        other.build()
        return other

    def run(self, *arguments):
        """A `corpus` command, in this process. An error other than the user's is raised."""
        return CliRunner().invoke(corpus, ["-C", str(self.root), *map(str, arguments)], catch_exceptions=False)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        """The message of a command that must fail."""
        result = self.run(*arguments)
        assert result.exit_code != 0, result.output
        return result.stderr

    def sql(self, query):
        with open_catalog(self.project.store) as db:
            return db.sql(query).fetchall()

    def fates(self):
        """Each document's drop reason, None if it is kept, by `source_id`."""
        return dict(self.sql("SELECT source_id, drop_reason FROM documents"))

    @property
    def snapshot(self):
        return Snapshots(self.project.store).find()

    def release(self, mixture="main"):
        return open_release(self.root / "releases" / mixture)

    @property
    def train(self):
        return (self.root / "releases/main/train.bin").read_bytes()
