"""The real settings, cut off from the installation of whoever runs the tests."""

import os

for variable in list(os.environ):
    is_ours = variable.startswith("CORRIGENDA_") or variable == "DATABASE_URL"
    if is_ours and variable not in ("CORRIGENDA_POSTGRES", "CORRIGENDA_CHROMIUM"):
        del os.environ[variable]
os.environ["CORRIGENDA_HOME"] = "/nonexistent/corrigenda"
# No test may fetch a client's metadata from the hosts that are allowed by default.
os.environ["CORRIGENDA_CLIENT_HOSTS"] = "127.0.0.1"

from review.site.settings import *  # noqa: E402, F403
from review.site.settings import DATABASES  # noqa: E402

SECRET_KEY = "a secret key that is good for tests and for nothing else"
CORRIGENDA_KEY_SECRET = "a key secret that is good for tests and for nothing else"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# Tests of races give each of many threads a connection.
DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 100
