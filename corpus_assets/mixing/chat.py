"""Renders conversations with a tokenizer's chat template, and finds the tokens that the assistant wrote.

The template's special tokens become ids, while the same characters inside a turn stay text. To tell them apart, the
template's are swapped for stand-ins that no document can hold, which are added to the tokenizer and mapped back.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import jinja2
import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from numpy.typing import NDArray
from tokenizers import AddedToken, Tokenizer, decoders, normalizers

from corpus_assets.errors import CorpusError
from corpus_assets.mixing.conversations import Conversation, Message
from corpus_assets.mixing.encoders import fast_if_right, reference_encoder, trial
from corpus_assets.stage.shard import TURN_BREAK

# A noncharacter, put inside any marker that a turn holds until the template's own markers have been found.
_BREAKER = "\ufdd0"


@dataclass(frozen=True)
class Rendered:
    ids: NDArray[np.int64]
    loss: list[int]
    """Where each of the assistant's stretches starts and ends. Empty if there is none to learn from."""
    second: int | None = None
    """For a pair, where the rejected conversation starts."""


class ChatEncoder:
    def __init__(self, definition: bytes, template: str, variables: dict[str, str]) -> None:
        self._tokenizer = Tokenizer.from_buffer(definition)
        self._tokenizer.encode_special_tokens = True
        special = {n: token for n, token in self._tokenizer.get_added_tokens_decoder().items() if token.special}
        self._stand_ins = {token.content: f"{TURN_BREAK}{n}{TURN_BREAK}" for n, token in special.items()}
        self._tokenizer.add_tokens(
            [
                AddedToken(self._stand_ins[t.content], lstrip=t.lstrip, rstrip=t.rstrip, normalized=False)
                for t in special.values()
            ]
        )
        vocabulary, text, markers = self._tokenizer.get_vocab(), self._tokenizer.to_str(), [*self._stand_ins.values()]
        self._real_ids = np.arange(max(vocabulary.values()) + 1)
        self._widths = _widths(self._tokenizer, vocabulary)
        right = trial(reference_encoder(self._tokenizer), markers)
        self._fast = fast_if_right(text, right, markers) if self._widths.any() else None
        for number, token in special.items():
            self._real_ids[self._tokenizer.token_to_id(self._stand_ins[token.content])] = number
        self._special = _any_of(self._stand_ins)
        self._native = "tool_calls" in template
        self._takes_tools = bool(re.search(r"\btools\b", template))
        self._variables = variables
        try:
            self._template = _environment().from_string(re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "{##}", template))
            opening, closing = self._turn_markers()
        except (jinja2.TemplateError, ValueError) as error:
            raise CorpusError(f"The chat template cannot be used: {error}. Set `chat_template` to another.") from None
        self._reserved = _any_of([*self._stand_ins, opening, closing])
        self._opening, self._closing = self._swapped(opening), self._swapped(closing)

    def encode(self, texts: Sequence[str], roles: Sequence[Sequence[str]]) -> list[Rendered]:
        return [self._encode(text, turns) for text, turns in zip(texts, roles, strict=True)]

    def _encode(self, text: str, roles: Sequence[str]) -> Rendered:
        guarded = self._reserved.sub(lambda found: found[0][0] + _BREAKER + found[0][1:], text)
        talk = Conversation.parse(guarded, roles, native_calls=self._native)
        try:
            if not (talk.chosen and talk.rejected):
                return self._tokens(self._render(talk.messages, talk.tools))
            chosen, rejected = (
                self._tokens(self._render([*talk.messages, side], talk.tools)) for side in (talk.chosen, talk.rejected)
            )
        except (jinja2.TemplateError, TypeError):  # such as an order of roles that the template refuses
            return Rendered(self._tokens(text.replace(TURN_BREAK, "\n\n")).ids, [])
        second = len(chosen.ids)
        loss = [*chosen.loss[-2:], *(second + place for place in rejected.loss[-2:])]
        return Rendered(np.concatenate([chosen.ids, rejected.ids]), loss, second)

    def _render(self, messages: list[Message], tools: list[Any], *, prompt: bool = False) -> str:
        if tools and not self._takes_tools:  # the calls would make no sense without them
            told = messages[:1] if messages[0]["role"] == "system" else []
            content = "\n\n".join([*(message["content"] for message in told), as_json(tools)])
            messages = [{"role": "system", "content": content}, *messages[len(told) :]]
        return self._swapped(
            self._template.render(
                messages=messages, tools=tools or None, add_generation_prompt=prompt, **self._variables
            )
        )

    def _swapped(self, text: str) -> str:
        return self._special.sub(lambda found: self._stand_ins[found[0]], text)

    def _tokens(self, text: str) -> Rendered:
        pieces, *turns = ([piece] for piece in text.split(self._opening))
        for (turn,) in turns:
            said, closing, rest = turn.partition(self._closing)
            pieces[-1] += self._opening
            pieces += [said + closing, rest]
        pieces = [piece.replace(_BREAKER, "") for piece in pieces]
        ids, ends, sizes = self._placed(pieces)
        return Rendered(self._real_ids[ids], np.searchsorted(ends, np.cumsum(sizes[:-1]), side="right").tolist())

    def _placed(self, pieces: list[str]) -> tuple[Any, Any, list[int]]:
        """The ids of the joined pieces, where each token ends, and each piece's size in the same unit."""
        text = "".join(pieces)
        # fastokens tells no offsets, but they follow from the tokens' widths if no byte was added or lost.
        if self._fast and unicodedata.is_normalized("NFC", text):
            ids, sizes = self._fast([text])[0], [len(piece.encode()) for piece in pieces]
            if (widths := self._widths[ids]).sum() == sum(sizes):
                return ids, widths.cumsum(), sizes
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return encoding.ids, [end for _, end in encoding.offsets], [len(piece) for piece in pieces]

    def _turn_markers(self) -> tuple[str, str]:
        """What the template writes before and after an assistant's words, learnt from a made-up conversation."""
        words = ("\ufdd1", "\ufdd2", "\ufdd3", "\ufdd4")
        probe = [{"role": ("user", "assistant")[place % 2], "content": word} for place, word in enumerate(words)]

        def render(messages: list[Message], prompt: bool) -> str:
            return self._template.render(messages=messages, tools=None, add_generation_prompt=prompt, **self._variables)

        _, before, after, _ = re.split("|".join(words[:3]), render(probe, False))
        asked = render(probe[:1], True).removeprefix(render(probe[:1], False))
        opening = asked if asked.strip() and asked in before else before.rstrip(" ")
        marker = self._special.search(after) or re.search(r"<\|[^|]+\|>", after)
        closing = after[: marker.end()] if marker else after
        if not opening.strip() or not closing:
            raise ValueError("it does not mark where the assistant's turns start and end")
        return opening, closing


def _widths(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> NDArray[np.int64]:
    """Each token's length in bytes; all 0 unless the tokenizer is one that spells the text out byte for byte."""
    widths = np.zeros(max(vocabulary.values()) + 1, np.int64)
    as_written = tokenizer.normalizer is None or isinstance(tokenizer.normalizer, normalizers.NFC)
    added, after = tokenizer.get_added_tokens_decoder(), tokenizer.post_processor
    trims = any(token.lstrip or token.rstrip for token in added.values())
    trims |= b'"trim_offsets":true' in (after.__getstate__() if after else b"")
    if isinstance(tokenizer.decoder, decoders.ByteLevel) and as_written and not trims:
        widths[list(vocabulary.values())] = list(map(len, vocabulary))
        for number, token in added.items():
            widths[number] = len(token.content.encode())
    return widths


def _environment() -> jinja2.Environment:
    """As Transformers sets it up, but with no clock, which would make tokens differ from day to day."""

    def refuse(message: str) -> NoReturn:
        raise jinja2.TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = as_json
    environment.globals["raise_exception"] = refuse
    return environment


def as_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _any_of(texts: Any) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))
