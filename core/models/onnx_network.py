"""A model's ONNX export, through ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np

from wordmap.core.arrays import Ints
from wordmap.core.errors import WordmapError
from wordmap.core.jobs import CORES, WORKERS
from wordmap.core.space.provenance import ModelRecord

from .backend import States, Unsuited

_SENTENCE_OUTPUT = "sentence_embedding"
_TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")
_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(float16)": np.float16, "tensor(bool)": bool}


class OnnxNetwork:
    # Small batches side by side use the cores better than one batch across them.
    uses_all_cores = False

    def __init__(self, path: Path, record: ModelRecord, every_layer: bool) -> None:
        import onnxruntime

        self._name = record.name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max(CORES // WORKERS, 1)
        options.log_severity_level = 4
        graph: str | bytes = str(path)
        inner_layers: list[str] = []
        if every_layer:
            from .onnx_layers import with_inner_layers

            graph, inner_layers = with_inner_layers(path, record.name)
            options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(path.parent))
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # The library has no base class for its errors.
            raise WordmapError(f"Cannot load {record.name} ({str(error)[:200]}); download the model again.") from None
        outputs = [each.name for each in self._session.get_outputs()]
        last_layer = next((name for name in _TOKEN_OUTPUTS if name in outputs), outputs[0])
        self._layers = [*inner_layers, last_layer]
        self._pools_itself = _SENTENCE_OUTPUT in outputs and not every_layer
        if last_layer == "logits" and not self._pools_itself:
            raise Unsuited(f"{record.name} gives no vector for each token; choose a text encoder.")
        if record.head and not (self._pools_itself or every_layer):
            raise Unsuited(f"{record.name} has a {record.head} layer outside its ONNX file; choose another model.")

    def run(self, ids: Ints) -> States:
        wanted = [*self._layers, _SENTENCE_OUTPUT] if self._pools_itself else self._layers
        try:
            outputs = self._session.run(wanted, {each.name: _input(each, ids) for each in self._session.get_inputs()})
        except Exception as error:  # As above.
            cause = str(error)[:200]
            raise WordmapError(f"{self._name} cannot encode this text ({cause}); choose a text encoder.") from None
        arrays = [np.asarray(output, np.float32) for output in outputs]
        if self._pools_itself:
            return States(arrays[:-1], arrays[-1])
        if arrays[-1].ndim != 3:
            raise WordmapError(f"{self._name} gives no vector for each token; choose a text encoder.")
        return States(arrays)


def _input(wanted: Any, ids: Ints) -> Any:
    """The value for one of the model's inputs."""
    values: Any
    if wanted.name.startswith("past_key_values"):
        # A decoder's cache of earlier tokens, (texts, heads, tokens, width), is empty.
        values = np.zeros((len(ids), wanted.shape[1], 0, wanted.shape[3]))
    else:
        values = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.broadcast_to(np.arange(ids.shape[1]), ids.shape),
            "use_cache_branch": [False],
        }[wanted.name]
    return np.ascontiguousarray(values, _TYPES.get(wanted.type, np.float32))
