import os

from precedent.settings import *  # noqa: F403

# Before numpy is imported, and for the servers that tests start: its idle threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SECRET_KEY = "only for tests"
ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Look a static file up when it is asked for; each new test client would list them all.
WHITENOISE_AUTOREFRESH = True
# No address at all, until a fixture names the stand-in.
SLACK_API_URL = "none:"
