"""A download or a cache that fails is one line with its true cause. The hub and its proxies are local stand-ins."""

import hashlib
import logging
import os
import resource
import socket
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from joint_qe import JointQeError
from joint_qe.model.encoder import Encoder
from joint_qe.model.int8_cache import Int8Cache
from joint_qe.nmt.cache import TraceCache
from joint_qe.store.manifest import Reference
from joint_qe.store.references import fetch

COMMIT, CONTENT = "a" * 40, b"{}".ljust(50_000)
REFERENCE = Reference(
    repo="tiny/xlmr", revision=COMMIT, sha256={"config.json": hashlib.sha256(CONTENT).hexdigest()}, size=len(CONTENT)
)


class StandIn(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        if self.server.is_hub:
            self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", "1")
        self.send_header("Content-Length", str(len(CONTENT) * (self.server.status == 200)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT[: self.server.sends * (self.server.status == 200)])

    def do_CONNECT(self):
        self.do_HEAD()

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.status, server.sends, server.is_hub = 200, len(CONTENT), True
    server.address = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    monkeypatch.setattr("time.sleep", float)  # between the hub's tries
    point_at(f"http://{server.address}", monkeypatch)
    huggingface_hub.close_session()  # it reads the proxies when it opens
    yield server
    huggingface_hub.close_session()
    server.shutdown()
    server.server_close()


def point_at(endpoint, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", endpoint)
    monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)  # it remembers its endpoint


@pytest.fixture
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture(params=["pinned", "by name"])
def fault(request, hub, caplog):
    """Gives the one line of a download that fails."""

    def download():
        with pytest.raises(JointQeError) as caught:
            fetch(REFERENCE) if request.param == "pinned" else Encoder.from_pretrained(REFERENCE.repo)
        assert (caplog.text, str(caught.value).count("\n")) == ("", 0)
        return str(caught.value)

    return download


@contextmanager
def little_room():
    """The system refuses to make a file longer, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_cut_download_says_so_and_the_next_run_mends_it(hub, fault):
    hub.sends = 100
    assert fault().endswith("the download was cut off; run the command again")
    hub.sends = len(CONTENT)
    assert (fetch(REFERENCE) / "config.json").read_bytes() == CONTENT


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_login(hub, fault, closed_port, monkeypatch, scheme):
    hub.status = 407
    point_at(f"{scheme}://{closed_port}", monkeypatch)
    monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"http://me:secret@{hub.address}")
    assert fault().endswith(f"valid login (407); set {scheme.upper()}_PROXY to http://USER:PASSWORD@HOST:PORT")


@pytest.mark.parametrize(
    ("scheme", "advice"),
    [("socks5", "pip install socksio"), ("socks", "begins with http:// or socks5://"), ("http", "or unset it")],
)
def test_a_proxy_that_cannot_be_used(fault, closed_port, monkeypatch, scheme, advice):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@{closed_port}")
    line = fault()
    assert (line.endswith(advice), "ALL_PROXY" in line, "secret" in line) == (True, True, False), line


@pytest.mark.parametrize(("status", "cause"), [(401, "private"), (403, "refused (403)"), (503, "busy or down")])
def test_a_refusal(hub, fault, status, cause):
    hub.status = status
    assert cause in fault()


def test_a_login_page_in_place_of_the_hub(hub, fault):
    hub.is_hub = False
    assert "something other than the hub" in fault()


def test_only_a_hub_that_cannot_be_reached_gets_the_advice_to_connect(fault, closed_port, monkeypatch):
    point_at(f"http://{closed_port}", monkeypatch)
    assert "Connection refused); connect and run" in fault()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE forbids a download; unset that" in fault()


def test_a_model_cache_that_cannot_be_written(fault, tmp_path):
    (tmp_path / "hub").touch()  # permissions do not stop root
    line = fault()
    assert f"the cache {tmp_path / 'hub'} cannot be written (Not a directory" in line
    assert "make it writable" in line


def test_a_model_cache_with_no_room(fault):
    with little_room():
        line = fault()
    assert "has no room (File too large); free some space" in line


def test_a_local_model_that_has_gone_is_no_matter_of_the_network(tmp_path):
    with pytest.raises(JointQeError, match=r"config.json cannot be read \(No such file or directory\); put a"):
        fetch(Reference(repo=str(tmp_path), revision=None, sha256=REFERENCE.sha256, size=1))


def test_our_own_caches_advise_clearing_only_for_damage(tmp_path, caplog, cli):
    def advice(folder):
        caplog.clear()
        TraceCache(str(folder)).write({b"key": bytes(100_000)})
        Int8Cache(str(folder)).write("key", {"a": torch.ones(100_000)})
        return [message.rpartition("); ")[2][:16] for message in caplog.messages]

    (tmp_path / "file").touch()
    assert advice(tmp_path / "file") == ["make it writable"] * 2
    assert "cannot clear" in cli("cache", "clear", "--cache-dir", tmp_path / "file")[2]
    with little_room():
        on_a_full_disk = advice(tmp_path / "full")
    assert on_a_full_disk == ["make it writable"] * 2
    TraceCache(str(tmp_path)).path.write_bytes(b"not a database" * 100)
    assert advice(tmp_path) == ["joint-qe cache c"]


def test_what_a_killed_conversion_left_is_counted_and_then_removed(tmp_path, cli):
    cache = Int8Cache(str(tmp_path))
    cache.write("whole", {"a": torch.ones(2)})
    (scratch := cache.folder / "tmp1234").mkdir()
    (scratch / ".tmpABC").write_bytes(bytes(300_000))
    assert "0.3 MB of unfinished conversions" in cli("cache", "--cache-dir", tmp_path)[1]
    assert cache.read("whole")["a"].tolist() == [1, 1]
    assert not scratch.exists()


def test_a_conversion_that_is_running_is_left_alone(tmp_path, monkeypatch, caplog):
    save = safetensors.torch.save_file

    def save_and_meet_another_run(weights, path):
        save(weights, path)
        other = Int8Cache(str(tmp_path))
        assert other.read("key") is None
        other.write("key", weights)
        assert other.unfinished_files() == [path]

    monkeypatch.setattr(safetensors.torch, "save_file", save_and_meet_another_run)
    Int8Cache(str(tmp_path)).write("key", {"a": torch.ones(2)})
    assert (Int8Cache(str(tmp_path)).read("key")["a"].tolist(), caplog.text) == ([1, 1], "")
