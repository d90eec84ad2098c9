from threading import Thread

import pytest

from tests.accounts.oidc_provider import Provider


@pytest.fixture
def provider(db, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Provider() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        app = settings.OIDC_PROVIDER | {"client_id": server.client_id, "secret": server.secret}
        app["settings"] = app["settings"] | {"server_url": server.issuer}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        server.claims = {"sub": "42", "email": "Noor@example.com", "name": "Noor Khan"}
        yield server
        server.shutdown()
