import random

import pytest

from corpus_assets.errors import CorpusError
from corpus_assets.intake.decoding import decode, text_of
from corpus_assets.intake.readers import read_records
from corpus_assets.recipe.reading import Reading
from tests.workshop import chinese, english

SOUND = ["café", "naïve", "it’s", "—", "“so”", "中文", "€5", "µm", "😀"]
WESTERN = ["café", "déjà", "größer", "„Spaß“", "«\xa0été\xa0»", "it’s", "£5", "señor", "à", "Müller"]


def strewn(draw, extras):
    words = english(draw.randrange(100), draw.choice([3, 60])).encode().split()
    for extra in extras:
        words.insert(draw.randrange(len(words)), extra)
    return b" ".join(words)


def test_stray_bytes_in_utf8_spoil_only_themselves():
    draw = random.Random(1)
    for _ in range(200):
        sound = [word.encode() for word in draw.choices(SOUND, k=draw.randint(1, 6))]
        strays = [bytes([draw.randrange(128, 256)]) for _ in range(draw.randint(1, min(len(sound), 2)))]
        data = strewn(draw, sound + strays)
        assert text_of(data) == data.decode(errors="replace")


def test_a_byte_lost_from_chinese_utf8_spoils_one_character():
    draw = random.Random(2)
    for seed in range(100):
        data = bytearray(chinese(seed, 2).encode())
        del data[draw.randrange(len(data))]
        assert text_of(bytes(data)) == data.decode(errors="replace")


def test_other_encodings_are_not_taken_for_damaged_utf8():
    draw = random.Random(3)
    traditional = "臺灣的鐵路沿著海岸線興建，連接了許多重要的城市與港口，對經濟發展有很大的幫助。"
    for seed in range(30):
        western = strewn(draw, [word.encode() for word in draw.sample(WESTERN, 6)]).decode()
        late = english(seed, 60) * draw.choice([0, 10])
        texts = {"cp1252": western, "gbk": late + chinese(seed, 2), "big5": late + traditional, "utf-16": western}
        for encoding, text in texts.items():
            assert text_of(text.encode(encoding)) == text


def test_a_stray_byte_long_before_the_first_sound_character_does_not_decide():
    content = b"text\nit\x92s\n" + b"plain words\n" * 60_000 + "naïve café\n".encode()
    assert [record["text"] for _, record in read_records(content, "a.csv")][-1] == "naïve café"


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n" + bytes(50), chinese(1, 60).encode("gbk")[:-1] + b"\nend"])
def test_a_file_that_must_be_text_is_refused_by_name(content):
    with pytest.raises(CorpusError, match=r"words\.txt is not text"):
        decode(content, "words.txt")


def test_a_few_lines_in_another_script_are_found_among_english_ones():
    lines = [english(seed, 2) for seed in range(100)]
    for encoding, said in {"cp1251": "Старая мельница стоит у реки.", "gbk": chinese(1, 1)}.items():
        text = "\n".join([*lines[:50], said, *lines[50:], said])
        assert text_of(text.encode(encoding)) == text


def test_the_line_ends_of_old_macs_are_no_part_of_the_text():
    found = read_records(b"one\rtwo\r", "a.txt", Reading(split="line"))
    assert [record["text"] for _, record in found] == ["one", "two"]
