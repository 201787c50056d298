"""What a model's own files say of its pooling, its prompts and its length."""

import json
import re
from typing import Any, NamedTuple

from wordmap.core.errors import DownloadNeeded, WordmapError
from wordmap.core.files import read_document
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord, Pooling
from wordmap.core.wording import quoted

from .files import ModelFiles, files_named

_POOLINGS: dict[str, Pooling] = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
"""By sentence-transformers' older names, and in the order in which it joins them."""
_COUNTING_FROM_TWO = ("roberta", "xlm-roberta", "camembert", "mpnet")
"""Models whose first two positions are never used."""
_CARD_PROMPTS = {
    r"(?i)\be5-(small|base|large)\b(?!.*instruct)|should start with .query: . or .passage: .": ("query: ", "passage: "),
    r"(?i)\bnomic-embed-text\b": ("search_query: ", "search_document: "),
}
"""For models that ask for prompts only in their description: how to know one, and its two prompts."""
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_SETTINGS = (
    "config.json",
    "tokenizer_config.json",
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "README.md",
)


class Configuration(NamedTuple):
    record: ModelRecord
    stated_by: str | None
    """The model whose files state the pooling, if any do."""
    is_only_onnx: bool

    def recipe(self, origin: str) -> tuple[str, ...]:
        record = self.record
        head = f", then {record.head}" if record.head and record.layer is None else ""
        method = f"{' and '.join(record.pooling)} pooling{head}{', normalised' * record.normalize}"
        if self.stated_by:
            method += f", as {self.stated_by} says"
        elif self.is_only_onnx:
            method += ", unless the ONNX file does its own, since the model states none"
        else:
            method += ", since the model states none"
        return f"Embedded {origin} by {method}.", *prompts_of(record)


def prompts_of(record: ModelRecord) -> list[str]:
    prompts = {"stored": record.row_prompt, "typed": record.query_prompt}
    return [f"Each {kind} text follows the prompt {quoted(prompt)}." for kind, prompt in prompts.items() if prompt]


def configuration_of(files: ModelFiles, progress: Progress) -> Configuration:
    try:
        return _configuration(files, progress)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError):
        raise WordmapError(f"The configuration of {files.name} is not as expected; download it again.") from None


def endpoint_record(model: str) -> ModelRecord:
    query_prompt, row_prompt = _prompts_of_the_card(model)
    return ModelRecord(name=model, place="endpoint", query_prompt=query_prompt, row_prompt=row_prompt)


def _configuration(files: ModelFiles, progress: Progress) -> Configuration:
    files.fetch(_SETTINGS, progress)
    config = _settings(files, "config.json", progress)
    tokenizer = _settings(files, "tokenizer_config.json", progress)
    configured = _origin(files, config, progress) or files
    modules = {
        each["type"].rsplit(".", 1)[-1]: each["path"] for each in _settings(configured, "modules.json", progress)
    }
    pooling = _settings(configured, f"{modules.get('Pooling', '1_Pooling')}/config.json", progress)
    modes = _modes(files.name, pooling)
    sentence = _settings(configured, "sentence_bert_config.json", progress)
    query_prompt, row_prompt = _prompts(configured, f"{files.name} {config.get('_name_or_path', '')}", progress)
    record = ModelRecord(
        name=files.name,
        place=files.place,
        revision=files.revision,
        pooling=modes or (_usual_pooling(config),),
        normalize="Normalize" in modules,
        longest=int(sentence.get("max_seq_length") or _longest(config, tokenizer)),
        lowercase=bool(sentence.get("do_lower_case")),
        is_cased=not (sentence.get("do_lower_case") or tokenizer.get("do_lower_case")),
        row_prompt=row_prompt,
        query_prompt=query_prompt,
        pools_prompt=bool(pooling.get("include_prompt", True)),
        head=min(modules.keys() - {"Transformer", "Pooling", "Normalize"}, default=None),
    )
    return Configuration(record, configured.name if modes or modules else None, not files.first(*_WEIGHTS))


def _settings(files: ModelFiles, name: str, progress: Progress) -> Any:
    files.fetch([name], progress)
    try:
        return json.loads(read_document(files.folder / name)) if name in files.names else {}
    except ValueError:
        raise WordmapError(f"{name} of {files.name} is not valid JSON; download the model again.") from None


def _origin(files: ModelFiles, config: Any, progress: Progress) -> ModelFiles | None:
    """An ONNX export often leaves the settings behind, and then the model that it names as its origin has them."""
    origin = str(config.get("_name_or_path", ""))
    is_original = files.first("modules.json", "1_Pooling/config.json", *_WEIGHTS)
    if is_original or not re.fullmatch(r"[\w-]+/[\w.-]+", origin):
        return None
    try:
        configured = files_named(origin, files.may_download, progress)
        configured.fetch(_SETTINGS, progress)
    except WordmapError as error:
        # A folder's origin may well be a path on another machine.
        if isinstance(error, DownloadNeeded) and files.place == "hub":
            raise files.download_needed() from None
        return None
    return configured


def _modes(name: str, pooling: Any) -> tuple[Pooling, ...]:
    named = pooling.get("pooling_mode") or [new for old, new in _POOLINGS.items() if pooling.get(f"pooling_mode_{old}")]
    modes: tuple[Any, ...] = (named,) if isinstance(named, str) else tuple(named)
    if not set(modes) <= set(_POOLINGS.values()):
        raise WordmapError(f"{name} pools by {', '.join(modes)}, which wordmap lacks; choose another model.")
    return modes


def _usual_pooling(config: Any) -> Pooling:
    """As sentence-transformers chooses for a model that states none."""
    architecture = (config.get("architectures") or [""])[0]
    return "lasttoken" if architecture.endswith("ForCausalLM") and config.get("is_causal", True) else "mean"


def _longest(config: Any, tokenizer: Any) -> int:
    # transformers writes 1e30 where it knows no limit.
    stated = tokenizer.get("model_max_length")
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    if positions and config.get("model_type") in _COUNTING_FROM_TWO:
        positions -= 2
    return int(min((each for each in (stated, positions) if each and 0 < each < 1e9), default=512))


def _prompts(files: ModelFiles, names: str, progress: Progress) -> tuple[str, str]:
    """For a query, and for a passage."""
    settings = _settings(files, "config_sentence_transformers.json", progress)
    prompts = {name: str(text) for name, text in (settings.get("prompts") or {}).items() if text}
    if not prompts:
        card = (files.folder / "README.md").read_text("utf-8", "replace") if "README.md" in files.names else ""
        # A card may name any other model, so only its sentence about prompts counts.
        return _prompts_of_the_card(" ".join([names, *re.findall("should start with .*", card)[:1]]))
    default = prompts.get(settings.get("default_prompt_name"), "")
    passage = next((prompts[name] for name in ("document", "passage", "corpus") if name in prompts), default)
    return prompts.get("query", default), passage


def _prompts_of_the_card(text: str) -> tuple[str, str]:
    return next((prompts for pattern, prompts in _CARD_PROMPTS.items() if re.search(pattern, text)), ("", ""))
