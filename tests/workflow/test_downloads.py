"""Both downloads, against a server on loopback."""

import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gridmedal.cuties.data.download import download
from gridmedal.errors import UserError
from gridmedal.robots.data.download import REPOSITORY, REVISION
from samples import write_folder


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = self.server.files.get(self.path.partition("?")[0])
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", hashlib.sha1(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.server.fetched.append(self.path)
        content = self.do_HEAD()
        if self.path in self.server.drop_once:
            self.server.drop_once.remove(self.path)
            content = content[: len(content) // 2]
        if self.path == self.server.cut:
            content, self.server.files = content[: len(content) // 2], {}  # The server goes away mid-file.
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.fetched, server.cut = {}, [], None
        server.drop_once = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_pets_appear_only_whole_and_checked(server, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    files = {"annotations.tar.gz": b"notes" * 999, "images.tar.gz": b"photos" * 999}
    checksums = {name: f"md5:{hashlib.md5(content).hexdigest()}" for name, content in files.items()}
    served = {f"/{name}": content for name, content in files.items()}
    server.files, server.cut = served, "/images.tar.gz"
    with pytest.raises(UserError, match=r"Could not download images\.tar\.gz"):
        download(server.url, tmp_path, checksums)
    assert not list(tmp_path.glob("*.gz"))
    server.files, server.cut, server.drop_once = served, None, ["/images.tar.gz"]
    download(server.url, tmp_path, checksums)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*.gz")} == files
    assert server.fetched.count("/annotations.tar.gz") == 1


def test_the_pets_target_refuses_a_wrong_checksum(server, empty):
    server.files = {"/annotations.tar.gz": b"not the official file"}
    assert "does not match" in empty.snakemake("download_pets", "--config", f"pets_url={server.url}", fails=True)
    assert not list(empty.root.glob("data/*.gz"))


def test_the_robots_target_carries_on_after_an_interruption(server, empty, tmp_path):
    files = {"public/train_answers.json": b"[1]", "public/train/observations.json": b"[{}]" * 999}
    tree = [{"type": "file", "path": name, "size": len(content), "oid": "0"} for name, content in files.items()]
    first, second = (f"/datasets/{REPOSITORY}/resolve/{REVISION}/{name}" for name in files)
    served = dict(zip((first, second), files.values(), strict=True))
    served[f"/api/datasets/{REPOSITORY}/tree/{REVISION}"] = json.dumps(tree).encode()
    env = os.environ | {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    server.files, server.cut = served, second
    assert "Could not download" in empty.snakemake("download_robots", env=env, fails=True)
    assert not (empty / "data/robots").exists()
    server.files, server.cut, server.drop_once = served, None, [second]
    empty.snakemake("download_robots", env=env)
    assert {name: (empty / "data/robots" / name).read_bytes() for name in files} == files
    assert server.fetched.count(first) == 1
    shutil.rmtree(empty / "data/robots")
    write_folder(tmp_path / "other disk", {".DS_Store": b"", "Thumbs.db": b""})
    (empty / "data/robots").symlink_to(tmp_path / "other disk")
    empty.snakemake("download_robots", env=env)
    assert {name: (tmp_path / "other disk" / name).read_bytes() for name in files} == files
