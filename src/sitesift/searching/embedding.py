"""A sentence-embedding model, run by ONNX Runtime."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sitesift.errors import InputError, MissingExtraError, import_extra
from sitesift.model_hub import hub_file

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# In order of choice: 8-bit weights run more than twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
# Sentence models are trained on no more than this.
_MOST_TOKENS = 256


class Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        runtime, tokenizers = import_extra("onnxruntime", "semantic"), import_extra("tokenizers", "semantic")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead, which wastes less
        options.log_severity_level = 4
        faults = runtime.capi.onnxruntime_pybind11_state
        try:
            self._session = runtime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
            self._truncation = tokenizers.Truncation(_MOST_TOKENS)
            self._inputs = [item.name for item in self._session.get_inputs()]
            self.dimensions = len(self.embed("test"))
        except (ValueError, KeyError, faults.Fail, faults.InvalidProtobuf, faults.InvalidArgument) as error:
            raise InputError(
                f"{weights} and its {_TOKENIZER} are not a sentence model. Try {DEFAULT_MODEL}."
            ) from error
        with weights.open("rb") as file:
            self.identity = hashlib.file_digest(file, "sha1").hexdigest()[:12]

    def embed(self, text: str) -> NDArray[np.float32]:
        """The mean of its tokens' vectors, with length 1."""
        ids = np.array(
            [self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return unit(output.reshape(-1, output.shape[-1]).mean(axis=0))


def unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return (vector / (np.linalg.norm(vector) or 1.0)).astype(np.float32)


@lru_cache(maxsize=2)
def load_model(name: str) -> Model:
    """From a folder, or by its name on Hugging Face. Once it is downloaded, no request is made."""
    import_extra("onnxruntime", "semantic")  # before a download that would be of no use
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return Model(_download(name, _WEIGHTS), _download(name, (_TOKENIZER,)))
    weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    if not weights or not (folder / _TOKENIZER).is_file():
        raise InputError(f"{folder} is not a model. Give a folder with model.onnx and {_TOKENIZER}.")
    return Model(weights, folder / _TOKENIZER)


def _download(name: str, choices: tuple[str, ...]) -> Path:
    if file := hub_file(name, choices):
        return file
    raise MissingExtraError(
        f"Cannot get an ONNX model named '{name}' from Hugging Face. "
        "Check the name and the network, or give --model a folder."
    )
