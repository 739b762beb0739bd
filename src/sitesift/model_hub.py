"""Models' files, by name from Hugging Face."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

_ANSWER_SECONDS = 10
# The default models are pinned, by commit or by SHA-256, so that a change on the hub changes no result.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_DIGESTS = {"l2_supercat_256.safetensors": "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5"}


def hub_file(model: str, choices: Sequence[str]) -> Path | None:
    """The first of these files that the model has, or None. Once one is downloaded, no request is made."""
    path = _download(model, choices, _REVISIONS.get(model))
    if path and (digest := _DIGESTS.get(path.name)) and sha256(path.read_bytes()).hexdigest() != digest:
        return None
    return path


def _download(model: str, choices: Sequence[str], revision: str | None) -> Path | None:
    import huggingface_hub as hub

    with suppress(Exception):  # the client's errors have no common base, and change with its version
        for name in choices:
            if isinstance(cached := hub.try_to_load_from_cache(model, name, revision=revision), str):
                return Path(cached)
        for name in choices:
            with suppress(hub.errors.EntryNotFoundError):
                # Unlike a download, this is not tried again for minutes when the hub is out of reach.
                url = hub.hf_hub_url(model, name, revision=revision)
                hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
                return Path(hub.hf_hub_download(model, name, revision=revision))
    return None
