"""Reads the scalars of TensorBoard's event files, with a declaration of just the fields that hold them."""

import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory, text_format

_MESSAGES = """
    name: "events.proto"
    message_type { name: "Tensor"
        field { name: "content" number: 4 type: TYPE_BYTES }
        field { name: "floats" number: 5 type: TYPE_FLOAT label: LABEL_REPEATED }
        field { name: "doubles" number: 6 type: TYPE_DOUBLE label: LABEL_REPEATED } }
    message_type { name: "Value"
        field { name: "tag" number: 1 type: TYPE_STRING }
        field { name: "simple" number: 2 type: TYPE_FLOAT }
        field { name: "tensor" number: 8 type: TYPE_MESSAGE type_name: ".Tensor" } }
    message_type { name: "Summary"
        field { name: "values" number: 1 type: TYPE_MESSAGE type_name: ".Value" label: LABEL_REPEATED } }
    message_type { name: "Event"
        field { name: "step" number: 2 type: TYPE_INT64 }
        field { name: "summary" number: 5 type: TYPE_MESSAGE type_name: ".Summary" } }
"""
# A record is its length, a checksum, its content and another checksum.
_HEAD, _TAIL = 12, 4
_PACKED = {4: "<f", 8: "<d"}


def read_events(root: Path, files: Sequence[Path]) -> pl.DataFrame:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_MESSAGES, descriptor_pb2.FileDescriptorProto()))
    event = message_factory.GetMessageClass(pool.FindMessageTypeByName("Event"))()
    rows = []
    for file in files:
        # `add_scalars` and Keras tell series apart by their folders.
        apart = re.search(r"(?i)(?<![^/])(?:[^/]*loss|val|eval).*/", file.relative_to(root).as_posix())
        folder = apart[0] if apart else ""
        for record in _records(file.read_bytes()):
            try:
                event.ParseFromString(record)
            except message.DecodeError:
                break
            rows += [(event.step, folder + value.tag, _scalar(value)) for value in event.summary.values]
    table = pl.DataFrame(rows, {"step": pl.Int64, "name": pl.String, "value": pl.Float64}, orient="row")
    return table.with_columns(among_losses=False, held_out=False)


def _records(content: bytes) -> Iterator[bytes]:
    """A record that is still being written is left out."""
    start = 0
    while (end := start + _HEAD + int.from_bytes(content[start : start + 8], "little")) + _TAIL <= len(content):
        yield content[start + _HEAD : end]
        start = end + _TAIL


def _scalar(value: Any) -> float | None:
    if value.HasField("simple"):
        return float(value.simple)
    tensor = value.tensor
    packed = _PACKED.get(len(tensor.content))
    numbers = struct.unpack(packed, tensor.content) if packed else [*tensor.floats, *tensor.doubles]
    return numbers[0] if len(numbers) == 1 else None
