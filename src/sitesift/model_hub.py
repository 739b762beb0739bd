"""Models' files, by name from Hugging Face."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_ANSWER_SECONDS = 10


def hub_file(model: str, choices: Sequence[str]) -> Path | None:
    """The first of these files that the model has, or None. Once one is downloaded, no request is made."""
    import huggingface_hub as hub

    with suppress(Exception):  # the client's errors have no common base, and change with its version
        for name in choices:
            if isinstance(cached := hub.try_to_load_from_cache(model, name), str):
                return Path(cached)
        for name in choices:
            with suppress(hub.errors.EntryNotFoundError):
                # Unlike a download, this is not tried again for minutes when the hub is out of reach.
                hub.get_hf_file_metadata(hub.hf_hub_url(model, name), timeout=_ANSWER_SECONDS)
                return Path(hub.hf_hub_download(model, name))
    return None
