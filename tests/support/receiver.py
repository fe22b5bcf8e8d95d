"""A webhook's receiver, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.server import free_port

# For a server that is to reach one.
ALLOW_LOOPBACK = {"CORRIGENDA_PRIVATE_DESTINATIONS": "127.0.0.1"}


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, length = self.server.receiver, int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return
        receiver.posts.append(Post(self.path, dict(self.headers), body))
        receiver.before_answering(self)
        self.send_response(receiver.status)
        for name, value in receiver.headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *arguments):
        """Senders hang up, and are killed."""


class Receiver:
    """Keeps every attempt in `posts`, and answers with `status`. It is up inside a `with`."""

    def __init__(self, tls=None):
        self.port, self.tls = free_port(), tls
        self.url = f"http://127.0.0.1:{self.port}/hooks/s3cret-path"
        self.posts, self.status, self.headers = [], 200, {}
        self.before_answering = lambda handler: None

    def __enter__(self):
        self.server = _Server(("127.0.0.1", self.port), _Handler)
        if self.tls:
            self.server.socket = self.tls.wrap_socket(self.server.socket, server_side=True)
        self.server.receiver = self
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def messages(self):
        """Each one's `data`. A repeat must be the same, and must come before the next message."""
        bodies = {}
        for post in list(self.posts):
            id = post.headers["webhook-id"]
            assert id not in bodies or id == next(reversed(bodies)), "A repeat came out of order."
            assert bodies.setdefault(id, post.json) == post.json, "A repeat differs."
        return [body["data"] for body in bodies.values()]

    def texts(self):
        return [notice["text"] for message in self.messages() for notice in message["notices"]]
