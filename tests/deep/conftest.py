import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.running.cache import RESULTS

from .helpers import TINY_BOLT, with_weights


class Hub(ThreadingHTTPServer):
    """A stand-in for the model hub, on loopback, which serves one folder and can stall halfway through the weights."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.asked, self.flowing = folder, [], threading.Event()
        self.flowing.set()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(name := self.path.split("/")[-1])
        content = (self.server.folder / name).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        if "/resolve/" not in self.path:
            self.send_error(404)
            return
        content = self.do_HEAD()
        self.wfile.write(content[:15_000_000])
        if self.path.endswith(".safetensors"):
            self.server.flowing.wait()
        self.wfile.write(content[15_000_000:])

    def log_message(self, *message):
        pass


@pytest.fixture
def no_weights(tmp_path, monkeypatch):
    """A machine that is offline, with an empty cache."""
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    RESULTS.clear()


@pytest.fixture
def hub(request, monkeypatch):
    """An empty cache, and a hub that has the smallest Chronos."""
    from huggingface_hub import constants

    with Hub(with_weights(TINY_BOLT).weights.found()) as server:
        request.getfixturevalue("no_weights")
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 60)  # The machine's own setting is for the real hub.
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()
