import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from corpus_assets.cleaning.language_model import classify
from corpus_assets.recipe.languages import LANGUAGES
from tests.cleaning.texts import column, language, shuffled
from tests.prose import chinese, english

OTHERS = {
    "de": "Der Müller hat das alte Tor noch vor dem Regen repariert.",
    "fr": "Le meunier a réparé la vieille porte avant la pluie.",
    "es": "El molinero arregló la puerta vieja antes de que lloviera.",
    "ru": "Мельник починил старые ворота ещё до того, как начался дождь.",
    "ko": "방앗간 주인은 비가 오기 전에 낡은 문을 고쳤다.",
}
PYTHON = "import os\ndef walk(root):\n    # 遍历目录\n    for name in os.listdir(root):\n        print(name)\n"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f"Home | Login\n{chinese(1)}\n{chinese(2)}\n{chinese(3)}", "zh"),
        ("使用 Kubernetes 部署 PostgreSQL 时，需要先创建 PersistentVolumeClaim。", "zh"),
        (f"下面的函数列出目录里的文件。\n```python\n{PYTHON * 40}```", "zh"),
        ("磨坊的主人在下雨之前修好了那扇舊木門。", "zh"),
        (english(1) + " She called it 木门.", "en"),
        ("粉屋の主人は雨が降る前に古い門を直した。", "ja"),
        (PYTHON, "code"),
        ("int add(int a, int b) {\n  int sum = a + b;\n  return sum;\n}\n", "code"),
        (shuffled(english(1, 10)), "und"),
        ("12 34 56", "und"),
        ("", "und"),
        *((text, code) for code, text in OTHERS.items()),
    ],
    ids=lambda value: value[:12],
)
def test_the_language_of_a_text(text, code):
    found = language(text)
    assert found["language"] == code
    assert found["language_score"] == 0 if code == "und" else 0.3 < found["language_score"] <= 1


def test_parallel_text_is_marked_and_a_quotation_is_not():
    assert language("\n".join(f"{chinese(n, 1)}\n{english(n, 1)}" for n in range(6)))["parallel"]
    assert not language(f"{chinese(1)}\n{english(1, 1)}\n{chinese(2)}")["parallel"]


def test_the_kernel_gives_what_py3langid_gives():
    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    names, probabilities, _ = classify(column(*OTHERS.values()))
    for text, name, probability in zip(OTHERS.values(), names, probabilities, strict=True):
        assert model.classify(text) == (name, pytest.approx(probability, abs=0.01))
    assert set(model.labels) - {"wuu", "yue", "zxx"} == LANGUAGES - {"code", "und"}


def test_a_domain_keeps_some_languages_and_routes_others(shop):
    documents = {
        "zh": chinese(1),
        "en": english(1),
        "de": " ".join(OTHERS["de"].replace("Tor", w) for w in ("Tor", "Dach")),
    }
    rows = shop.clean(documents, languages=["zh-CN"], route={"EN": "english"})
    assert {name: (row["domain"], row["drop_reason"]) for name, row in rows.items()} == {
        "zh": ("web", None),
        "en": ("english", None),
        "de": ("web", "wrong_language"),
    }
