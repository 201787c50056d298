"""Files from the Hugging Face hub, through its own client and cache."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordmap.core.errors import Cancelled, WordmapError
from wordmap.core.progress import Progress
from wordmap.core.wording import byte_size

from .options import Options
from .tensors import INDEX, shard_for


def snapshots(name: str) -> Path:
    """The folder of a model's revisions, by the cache's documented layout. The client takes 0.3 s to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")


class Repository:
    """OWNER/MODEL, or OWNER/MODEL@REVISION."""

    def __init__(self, name: str, progress: Progress) -> None:
        from huggingface_hub import HfApi, logging

        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        self.name, _, revision = name.partition("@")
        self._progress = progress
        self._asked = revision or None
        self.is_offline = False
        progress.update(f"Asking the hub for {self.name}")
        with self._failures():
            try:
                info = HfApi().model_info(self.name, revision=revision or None, timeout=20)
                self.revision = info.sha or "main"
                self.files = [each.rfilename for each in info.siblings or []]
            except Exception:
                if not self._use_cached(revision or None):
                    raise

    def _use_cached(self, revision: str | None) -> bool:
        """Offline, what was downloaded before will do."""
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(self.name, "config.json", revision=revision)
        # A download by commit leaves no note of which branch that was.
        configs = (
            [Path(config)] if isinstance(config, str) else snapshots(self.name).glob(f"{revision or ''}*/config.json")
        )
        folder = max((path.parent for path in configs), key=os.path.getmtime, default=None)
        if folder is None:
            return False
        self.is_offline = True
        self.revision = folder.name
        self.files = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
        return True

    def get(self, *names: str) -> Path | None:
        """Download the first of these files that the model has."""
        from huggingface_hub import hf_hub_download

        name = next((name for name in names if name in self.files), None)
        if name is None:
            return None
        with self._failures():
            bar = _bar(self._progress, f"Downloading {name}")
            # By the name that was asked for and not by its commit, or the cache could not find it again offline.
            revision = self.revision if self.is_offline else self._asked
            path = hf_hub_download(self.name, name, revision=revision, local_files_only=self.is_offline, tqdm_class=bar)
            return Path(path)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            raise
        except Exception as error:  # The client raises its own errors, and those of whichever HTTP library it uses.
            self._progress.check()
            from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

            if isinstance(error, GatedRepoError):
                raise WordmapError(
                    f"{self.name} is a gated model; accept its licence at huggingface.co/{self.name}, "
                    "and log in with hf auth login."
                ) from None
            if isinstance(error, RepositoryNotFoundError):
                raise WordmapError(
                    f"The hub has no model {self.name}; check the name, or if it is private, log in with hf auth login."
                ) from None
            cause = next((line for line in str(error).splitlines() if line.strip()), type(error).__name__).rstrip(".")
            raise WordmapError(
                f"Cannot get {self.name} from the Hugging Face hub ({cause}); check the name and the network."
            ) from None


def _bar(progress: Progress, label: str) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, **settings | {"disable": True})  # type: ignore[no-untyped-call]
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.update(f"{label} ({byte_size(self.total)})" if self.total else label, self.n, self.total or 0)

    return Bar


def download_table(name: str, options: Options, progress: Progress) -> tuple[Path, str]:
    """Fetch the tokenizer and the one weights file that holds the token table. Gives that file and its origin."""
    repository = Repository(name, progress)
    repository.get("config.json")
    index = repository.get(INDEX)
    weights = shard_for(index.read_bytes(), options, f"hf:{name}") if index else "model.safetensors"
    if not repository.get("tokenizer.json", "vocab.txt", "vocab.json") or not (path := repository.get(weights)):
        raise WordmapError(f"{name} lacks a tokenizer or safetensors weights; choose a model that has both.")
    return path, f"the token table of {repository.name}, revision {repository.revision[:7]}"
