"""The process that runs Annoy's build: SOURCE FINGERPRINT PATH TREES."""

import os
import sys
import threading

from wordmap.core.arrays import unit
from wordmap.core.jobs import CORES
from wordmap.core.sources.source import open_source
from wordmap.core.space.reading import chunk_spans


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(source: str, fingerprint: str, path: str, trees: str) -> None:
    from annoy import AnnoyIndex

    threading.Thread(target=_end_with_parent, daemon=True).start()
    space = open_source(source)
    if space.ref.fingerprint != fingerprint:
        sys.exit("the source has changed since it was opened")
    index = AnnoyIndex(space.dimensions, "angular")
    # This writes the file as it goes; a later save() would report success and write nothing.
    index.on_disk_build(path)
    for span in chunk_spans(len(space), space.dimensions * 8):
        for row, vector in enumerate(unit(space.rows[span]).tolist(), span.start):
            if space.lengths[row]:
                index.add_item(row, vector)
    index.build(int(trees), CORES)
    index.unload()


if __name__ == "__main__":
    main(*sys.argv[1:])
