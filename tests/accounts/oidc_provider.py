"""A small OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


class Provider(HTTPServer):
    client_id = "precedent"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.secret = secrets.token_hex()
        self.key = rsa.generate_private_key(65537, 2048)
        self.claims, self.id_token_overrides, self.challenges = {}, {}, {}

    def id_token(self):
        now = int(time.time())
        standard = {"iss": self.issuer, "aud": self.client_id, "iat": now, "exp": now + 60}
        claims = standard | self.claims | self.id_token_overrides
        return jwt.encode(claims, self.key, "RS256", headers={"kid": "1"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/authorization":
            query, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.challenges[code] = query["code_challenge"]
            back = urlencode({"code": code, "state": query["state"]})
            self.reply({}, 302, Location=f"{query['redirect_uri']}?{back}")
        elif url.path == "/userinfo":
            self.reply(provider.claims)
        elif url.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            self.reply({"keys": [key | {"kid": "1", "alg": "RS256"}]})
        else:
            names = ("authorization", "token", "userinfo")
            endpoints = {f"{name}_endpoint": f"{provider.issuer}/{name}" for name in names}
            own = {"issuer": provider.issuer, "jwks_uri": f"{provider.issuer}/keys"}
            self.reply(own | endpoints)

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        proven = provider.challenges.pop(form["code"], None) == proof.decode().rstrip("=")
        if proven and form["client_secret"] == provider.secret:
            self.reply({"access_token": secrets.token_hex(), "id_token": provider.id_token()})
        else:
            self.reply({"error": "invalid_grant"}, 400)

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
