"""A stock ONNX export gives only its last layer. Its nodes are named by their blocks, which shows the others."""

import re
from pathlib import Path
from typing import Any

from wordmap.core.errors import WordmapError, needs

from .backend import Unsuited

_IN_A_BLOCK = re.compile(r"(.*?/(?:layers?|h|blocks?)\.)(\d+)(/.*)")


def with_inner_layers(path: Path, model: str) -> tuple[bytes, list[str]]:
    """The graph with what enters each block as an output, and the names of those outputs."""
    with needs("embed", "Reading a model's layers"):
        import onnx

    try:
        loaded = onnx.load(path, load_external_data=False)
    except Exception as error:  # As in onnx_network.
        raise WordmapError(f"Cannot load {model} ({str(error)[:200]}); download the model again.") from None
    names = _block_inputs(list(loaded.graph.node))
    if not names:
        raise Unsuited(f"The ONNX file of {model} does not show its layers; choose the model that it was made from.")
    loaded.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return loaded.SerializeToString(), names


def _block_inputs(nodes: list[Any]) -> list[str]:
    """Block 1 shows where a block takes in the last output of the one before. All blocks do so at the same place."""
    blocks: dict[int, dict[str, Any]] = {}
    for node in nodes:
        if found := _IN_A_BLOCK.fullmatch(node.name):
            blocks.setdefault(int(found[2]), {})[found[3]] = node
    if len(blocks) < 2 or sorted(blocks) != list(range(len(blocks))):
        return []
    handed_on = list(blocks[0].values())[-1].output[0]
    # The residual sum. Other nodes that read it may be shared between blocks.
    sums = [name for name, node in blocks[1].items() if node.op_type == "Add" and handed_on in node.input]
    if not sums or any(sums[0] not in block for block in blocks.values()):
        return []
    position = list(blocks[1][sums[0]].input).index(handed_on)
    return [blocks[number][sums[0]].input[position] for number in range(len(blocks))]
