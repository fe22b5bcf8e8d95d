"""An OpenID Connect provider on loopback, whose shape each test sets."""

import base64
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote_plus

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

TENANT = "7f3c2a10-5b1e-4c8d-9a66-0d2e4b6f8a01"
SECRET = "a+b/c=d%41 e:f~"


class Provider(HTTPServer):
    client_auth = "post"
    # None for a provider without that endpoint, and a number for one that refuses with it.
    userinfo = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Endpoints)
        self.issuer = f"http://127.0.0.1:{self.server_port}/{TENANT}/v2.0"
        self.id_token = {}


class _Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, userinfo = self.server.issuer, self.server.userinfo
        if self.path.endswith("/openid-configuration"):
            endpoints = ["authorization", "token", *["userinfo"] * (userinfo is not None)]
            methods = ["client_secret_post", "client_secret_basic"]
            about = {"issuer": issuer, "jwks_uri": f"{issuer}/keys"}
            about |= {f"{name}_endpoint": f"{issuer}/{name}" for name in endpoints}
            self.answer(200, about | {"token_endpoint_auth_methods_supported": methods})
        elif isinstance(userinfo, int):
            self.answer(userinfo, {})
        else:
            self.answer(200, {"sub": "someone"} | userinfo)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        basic = base64.b64decode(self.headers.get("Authorization", "")[len("Basic ") :]).decode()
        offered = {
            "post": [form.get("client_id"), form.get("client_secret")],
            "basic": [unquote_plus(part) for part in basic.split(":", 1)],
        }
        if offered[self.server.client_auth] != ["corrigenda", SECRET]:
            self.answer(401, {"error": "invalid_client"})
            return
        claims = {"iss": self.server.issuer, "aud": "corrigenda", "sub": "someone"}
        claims |= {"exp": int(time.time()) + 60} | self.server.id_token
        signed = jwt.encode(claims, Ed25519PrivateKey.generate(), "EdDSA")
        self.answer(200, {"access_token": "opaque", "token_type": "Bearer", "id_token": signed})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@contextmanager
def running_provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
