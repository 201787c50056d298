"""safetensors: a table beside a vocabulary, or the token table of a transformer."""

import re
from collections.abc import Collection
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from wordmap.core.arrays import Floats
from wordmap.core.errors import ChoiceNeeded, WordmapError
from wordmap.core.space.provenance import Order, Provenance
from wordmap.core.space.reading import Reading
from wordmap.core.wording import counted

from .item import Item, incomplete
from .labels import added_tokens, read_labels
from .matrices import with_words
from .options import Options
from .vocabulary_files import vocabulary_for

INDEX = "model.safetensors.index.json"
_INPUT = re.compile(r"(^|\.)(wte|word_embeddings|embed_tokens|shared|tok_embeddings|embed_in|token_embedding)\.weight$")
_OUTPUT = re.compile(
    r"(^|\.)(lm_head|embed_out|(lm_head|predictions)\.decoder|vocab_projector)\.weight$|^output\.weight$"
)
_LONGEST_HEADER = 100 << 20
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "I8": "i1", "U8": "u1"}


class _Tensor(Struct):
    dtype: str = ""
    shape: tuple[int, ...] = ()
    data_offsets: tuple[int, int] = (0, 0)


class _Table:
    """Rows that become float32 when sliced. The safetensors package cannot give bfloat16 to numpy, or map it."""

    def __init__(self, values: Any, count: int, mapping: Any = None, weights: Any = None) -> None:
        self._values = values
        self._mapping = mapping
        self._weights = weights
        self.shape = (count, values.shape[1])

    def __getitem__(self, span: slice) -> Floats:
        wanted = span if self._mapping is None else self._mapping[span]
        rows = _floats(self._values[wanted])
        return rows if self._weights is None else rows * _floats(self._weights[span])[:, None]


def _floats(values: Any) -> Floats:
    if values.dtype != np.uint16:
        return values
    # A bfloat16 is the upper half of a float32.
    return (values.astype(np.uint32) << 16).view(np.float32)


def token_table(names: Collection[str], options: Options) -> str | None:
    """The tensor that the options ask for, if its name tells. A model with no output table shares its input table."""
    if options.member in names:
        return options.member
    patterns = [_OUTPUT, _INPUT] if options.wants_output else [_INPUT]
    return next((name for pattern in patterns for name in sorted(names, key=len) if pattern.search(name)), None)


def _shards(index: bytes, name: str) -> dict[str, str]:
    """The file of each tensor."""
    try:
        return msgspec.convert(msgspec.json.decode(index)["weight_map"], dict[str, str])
    except (msgspec.DecodeError, KeyError, TypeError):
        raise incomplete(name, f"its {INDEX} cannot be read") from None


def shard_for(index: bytes, options: Options, name: str) -> str:
    shards = _shards(index, name)
    if table := token_table(shards, options):
        return shards[table]
    raise WordmapError(f"{name} lists no token table; name the tensor, as in {name}#member=TENSOR.")


def read_tensors(item: Item, options: Options) -> Reading:
    tensors = _tensors(item)
    tables = [name for name, values in tensors.items() if values is not None and values.ndim == 2]
    all_names = _whole_model(item, tensors)
    named = token_table(all_names, options)
    if named:
        _check_readable(named, tensors, all_names, item)
    vocabulary = vocabulary_for(item, options)
    likely_count = len(tensors[named or tables[0]]) if tables else None
    labels = read_labels(item, vocabulary, options, likely_count)
    words = labels.words
    name = named or _only_fitting(item, {name: len(tensors[name]) for name in tables}, len(words))
    mapping, weights = _shared_rows(item, tensors, name)
    count = len(tensors[name] if mapping is None else mapping)

    notes: list[str] = []
    is_transformer = named and (item.sibling("config.json") or vocabulary.plain_name == "tokenizer.json")
    if is_transformer:
        count, words = _matched(count, words, vocabulary, notes)
    if options.wants_output and not _OUTPUT.search(name) and name != options.member:
        if not named or _says_untied(item):
            raise WordmapError(f"{item.name} keeps no output table; open it without the table option.")
        notes.append("No separate output table is stored, so this is the input table; a tied model uses it for both.")
    provenance = Provenance(format="safetensors", table=_description(name, all_names), order=_order(words))
    labels.words = words
    reading = with_words(item, _Table(tensors[name], count, mapping, weights), vocabulary, labels, provenance)
    reading.notes += notes
    if is_transformer and vocabulary.plain_name == "tokenizer.json" and not options.key_prefix:
        reading.tokenizer = vocabulary.read()
    return reading


def _only_fitting(item: Item, heights: dict[str, int], words: int) -> str:
    """The name of the one table that has a row for each word."""
    fitting = [name for name, height in heights.items() if height == words] or list(heights)
    if not fitting:
        raise WordmapError(f"{item.name} holds no table of numbers.")
    if len(fitting) > 1:
        raise ChoiceNeeded(item.name, fitting)
    return fitting[0]


def _shared_rows(item: Item, tensors: dict[str, Any], name: str) -> tuple[Any, Any]:
    """model2vec may share rows between tokens: token i is then embeddings[mapping[i]] * weights[i]."""
    values = tensors[name]
    mapping = tensors.get("mapping") if name == "embeddings" else None
    weights = tensors.get("weights") if name == "embeddings" else None
    count = len(values if mapping is None else mapping)
    weights_fit = weights is None or weights.shape == (count,)
    if not weights_fit or not (mapping is None or _are_row_numbers(mapping, len(values))):
        raise incomplete(item.name, "its mapping and weights do not fit its rows")
    return mapping, weights


def _are_row_numbers(mapping: Any, rows: int) -> bool:
    return mapping.ndim == 1 and mapping.dtype.kind == "i" and bool((abs(mapping) < rows).all())


def _matched(rows: int, tokens: list[str], vocabulary: Item, notes: list[str]) -> tuple[int, list[str]]:
    """A transformer may pad its table, or have added tokens with no row. Gives the rows and tokens to keep."""
    spare_rows = rows - len(tokens)
    if 0 < spare_rows < max(rows // 20, 129):
        notes.append(f"Left out {counted(spare_rows, 'row')} of padding, for which there is no token.")
        return len(tokens), tokens
    if spare_rows < 0 and set(tokens[rows:]) <= added_tokens(vocabulary):
        notes.append(f"Left out {counted(-spare_rows, 'added token')}, for which there is no row.")
        return rows, tokens[:rows]
    return rows, tokens


def _whole_model(item: Item, own: Collection[str]) -> Collection[str]:
    """The names of the tensors in this file or, if it is a shard, in all of its model."""
    index = item.sibling(INDEX)
    shards = _shards(index.read(), item.name) if index else {}
    return shards if item.plain_name in shards.values() else own


def _check_readable(table: str, tensors: dict[str, Any], all_names: Collection[str], item: Item) -> None:
    layer = table.removesuffix(".weight")
    if table not in tensors:
        raise WordmapError(f"{table} is in another shard than {item.name}; open the model's folder.")
    if tensors[table] is None or any(f"{layer}.{part}" in all_names for part in ("scales", "weight_scale")):
        raise WordmapError(f"The token table of {item.name} is quantized; open the model that it was made from.")
    if tensors[table].ndim != 2:
        raise WordmapError(f"{table} in {item.name} is not a table; name a tensor that has one row a token.")


def _says_untied(item: Item) -> bool:
    config = item.sibling("config.json")
    return bool(config and re.search(rb'"tie_word_embeddings"\s*:\s*false', config.read()))


def _order(words: list[str]) -> Order:
    is_tokens = sum(word.startswith("##") for word in words) > len(words) / 20
    return "arbitrary" if is_tokens else "assumed"


def _description(name: str, all_names: Collection[str]) -> str:
    if _OUTPUT.search(name):
        return f"output ({name})"
    if not _INPUT.search(name):
        return name
    if any(_OUTPUT.search(other) for other in all_names):
        return f"input ({name}); table=output gives the output table"
    return f"input ({name}); no separate output table is stored"


def _tensors(item: Item) -> dict[str, Any]:
    """Each is an array, or None where numpy has no such type.

    The file holds the size of its header in 8 bytes, then that header as JSON, and then the values.
    """
    data = item.mapped()
    start = 8 + int.from_bytes(data[:8], "little")
    tensors: dict[str, Any] = {}
    try:
        header = msgspec.json.decode(data[8 : min(start, _LONGEST_HEADER)], type=dict[str, msgspec.Raw])
        for name, raw in header.items():
            if name.startswith("__"):
                continue
            entry = msgspec.json.decode(raw, type=_Tensor)
            dtype = _TYPES.get(entry.dtype)
            tensors[name] = np.ndarray(entry.shape, dtype, data, start + entry.data_offsets[0]) if dtype else None
    except (msgspec.DecodeError, TypeError, ValueError, OverflowError):
        raise incomplete(item.name, "it ends before its tensors do") from None
    return tensors
