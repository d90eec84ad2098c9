from threading import Thread

import pytest

from tests.chat import Chat


@pytest.fixture
def chat(settings):
    settings.PRIVATE_DESTINATIONS = ["127.0.0.1/32"]
    with Chat() as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
