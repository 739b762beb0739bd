import os
import subprocess
import sys

from sitesift import embedding
from tests.loopback import Handler

WITHOUT_THE_WHEEL = """
import importlib.metadata
from sitesift import SitesiftError, embedding
embedding.distribution = lambda _: importlib.metadata.distribution("no-such-package")
try:
    print(embedding.embedding().vectors.shape)
except SitesiftError as error:
    print(error)
"""


def test_without_the_wheel_the_model_comes_from_the_hub_once_or_is_named_as_missing(
    site, tmp_path, monkeypatch
):
    def load():
        env = os.environ | {"HF_ENDPOINT": site.url, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        return subprocess.check_output([sys.executable, "-c", WITHOUT_THE_WHEEL], env=env, text=True)

    def head(request):
        with monkeypatch.context() as patch, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            end_headers = request.end_headers
            patch.setattr(
                request, "end_headers", lambda: (end_headers(), patch.setattr(request, "wfile", nowhere))
            )
            request.do_GET()

    monkeypatch.setattr(Handler, "do_HEAD", head, raising=False)
    site.otherwise = (503, "")
    assert "word-llama-l2-supercat (18 MB) is missing" in load()
    files = {"weights": "l2_supercat_256.safetensors", "tokenizers": "l2_supercat_tokenizer_config.json"}
    for folder, name in files.items():
        body = embedding._model_file(folder, name).read_bytes()
        headers = {"ETag": f'"{folder}"', "X-Repo-Commit": "a" * 40}
        site.pages[f"/dleemiller/word-llama-l2-supercat/resolve/main/{name}"] = (200, body, headers)
    assert load() == "(32000, 256)\n"
    site.requests.clear()
    assert (load(), site.requests) == ("(32000, 256)\n", [])
