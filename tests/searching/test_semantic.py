import shutil

import pytest

from sitesift.api.search import search
from sitesift.errors import SitesiftError
from sitesift.searching.embedding import DEFAULT_MODEL
from tests.searching.shelves import found, page, shelve

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

PAGES = {
    "car": page("The automobile would not start, so a mechanic replaced its battery."),
    "soup": page("Simmer the onions and carrots in stock for an hour."),
    "tax": page("File your return before the end of the fiscal year."),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A folder with the default model, which is downloaded once."""
    folder = tmp_path_factory.mktemp("model")
    try:
        for name, copy in (("onnx/model_quantized.onnx", "model.onnx"), ("tokenizer.json", "tokenizer.json")):
            shutil.copy(hub.hf_hub_download(DEFAULT_MODEL, name), folder / copy)
    except OSError:
        pytest.skip("Hugging Face cannot be reached")
    return folder


def embedded(folder, model):
    steps = []
    search(folder, "x", rank="semantic", model=model, on_progress=steps.append)
    return max((step.done for step in steps if step.stage == "Embedding"), default=0)


@pytest.mark.parametrize("by_name", [True, False])
def test_a_page_is_found_by_its_meaning(tmp_path, model, by_name):
    assert found(shelve(tmp_path, PAGES), "car repair") == []
    assert found(tmp_path, "car repair", rank="semantic", model=None if by_name else model)[0] == "car"


def test_meaning_does_not_get_round_a_condition(tmp_path, model):
    assert found(shelve(tmp_path, PAGES), "car OR onions -battery", rank="semantic", model=model) == ["soup"]


def test_each_page_is_embedded_once_unless_its_vector_is_damaged(tmp_path, model):
    assert embedded(shelve(tmp_path, PAGES), model) == 3
    assert embedded(tmp_path, model) == 0
    assert embedded(shelve(tmp_path, {"new": page("A lamp")}), model) == 1
    vectors = next((tmp_path / "index").glob("vectors-*.seal")).with_suffix("")
    vectors.write_bytes(vectors.read_bytes()[:-10])
    assert embedded(tmp_path, model) == 1


def test_a_folder_that_is_not_a_model_is_refused(tmp_path):
    shelve(tmp_path, PAGES)
    with pytest.raises(SitesiftError, match="not a model"):
        search(tmp_path, "car", rank="semantic", model=tmp_path)
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(SitesiftError, match="not a sentence model"):
        search(tmp_path, "car", rank="semantic", model=tmp_path)
