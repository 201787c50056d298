"""Chooses how a model on this machine is run. ONNX comes first, since it starts ten times sooner."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from msgspec import structs

from wordmap.core.errors import DownloadNeeded, WordmapError, needs
from wordmap.core.progress import Progress
from wordmap.core.space.provenance import ModelRecord
from wordmap.core.tokenizer import Tokenizer

from .backend import Backend, Unsuited
from .files import ModelFiles
from .token_model import TokenModel

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_DESCRIPTIONS = (".json", ".txt", ".model", ".spm", ".jinja")
_OTHER_FORMATS = ("onnx/", "openvino/", "coreml/")


def local_backend(files: ModelFiles, record: ModelRecord, every_layer: bool, progress: Progress) -> Backend:
    graph = files.first(*_GRAPHS) if "tokenizer.json" in files.names else None
    torch_files = _torch_files(files)
    if not graph and not torch_files:
        raise WordmapError(f"{files.name} has neither an ONNX file nor weights for PyTorch; choose another model.")
    can_use_torch = bool(torch_files and find_spec("sentence_transformers"))
    if graph and (find_spec("onnxruntime") or not can_use_torch):
        try:
            with needs("embed", "A local model"):
                import onnxruntime  # noqa: F401
            files.fetch(["tokenizer.json", graph, f"{graph}_data"], progress)
            progress.update(f"Loading {files.name}")
            return _onnx_backend(files.folder, graph, _without_prompts(record), every_layer)
        except Unsuited:
            if not torch_files:
                raise
        except DownloadNeeded:
            if not can_use_torch:
                raise
    # That import takes seconds, which would be lost on a model that is not here.
    if can_use_torch:
        files.fetch(torch_files, progress)
    progress.update(f"Loading {files.name}")
    with needs("models", f"{files.name}, which ONNX cannot run,"):
        import sentence_transformers  # noqa: F401
    from .torch_network import torch_backend

    return torch_backend(files.folder, record, every_layer)


def _without_prompts(record: ModelRecord) -> ModelRecord:
    """Or the layer. A back end uses neither, and so several spaces can share it."""
    return structs.replace(record, row_prompt="", query_prompt="", layer=None)


@lru_cache(2)
def _onnx_backend(folder: Path, graph: str, record: ModelRecord, every_layer: bool) -> Backend:
    from .onnx_network import OnnxNetwork

    try:
        tokenizer = Tokenizer((folder / "tokenizer.json").read_bytes(), record.longest)
    except Exception as error:  # The library has no base class for its errors.
        raise WordmapError(f"Cannot load {record.name} ({str(error)[:200]}); download the model again.") from None
    return TokenModel(OnnxNetwork(folder / graph, record, every_layer), tokenizer, record)


def _torch_files(files: ModelFiles) -> list[str]:
    """The weights in one format, and what describes them. Empty if there are no weights."""
    names = [name for name in files.names if not name.startswith(_OTHER_FORMATS)]
    weights = [name for name in names if name.endswith(".safetensors")]
    folders = {Path(name).parent for name in weights}
    weights += [name for name in names if Path(name).match("pytorch_model*.bin") and Path(name).parent not in folders]
    return [*(name for name in names if name.endswith(_DESCRIPTIONS)), *weights] if weights else []
