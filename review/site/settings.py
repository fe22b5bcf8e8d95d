"""Settings come from the environment (see docs/operating.md). Reading them creates nothing."""

import os
from pathlib import Path

from psycopg import IsolationLevel

from memory.limits import LIMITS, MEGABYTE
from review.installation import environment, secrets
from review.installation.home import Home
from review.site.signing_in import *  # noqa: F403

_home = Home.from_environment()
_url = environment.public_url(_home)
_https = _url.scheme == "https"
# A wheel carries templates/ and static/ inside the package, and a checkout beside it.
_package = Path(__file__).resolve().parent.parent
_assets = _package if (_package / "templates").is_dir() else _package.parent

CORRIGENDA_HOME = _home.path
CORRIGENDA_URL = _url.geturl()
# Both are empty until `installation.load_secrets` has made them.
CORRIGENDA_KEY_SECRET = secrets.KEY_SECRET.read(_home)
SECRET_KEY = secrets.SECRET_KEY.read(_home)

DEBUG = False
AUTH_USER_MODEL = "memory.Person"
ASGI_FACTORY = "review.site.asgi.create_app"
COURIER = "review.outbox.courier.Courier"
ROOT_URLCONF = "review.site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "review",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.idp.oidc",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "pgtrigger",
    "simple_history",
    "memory",
    "memory.search",
    "review.web.submissions",
]

MIDDLEWARE = [
    "review.site.middleware.front_door",
    "django.middleware.security.SecurityMiddleware",
    "review.site.middleware.content_security_policy",
    "review.site.middleware.token_shortcut",
    "review.site.middleware.outage_notice",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "review.web.submissions.middleware.once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "review.web.middleware.PageMiddleware",
    "review.pages.accounts.middleware.AccountMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "review.web.context.chrome",
            ],
            "builtins": ["review.web.tags", "review.web.retired", "review.web.talk"],
        },
    }
]

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

# Database. Behind a pooler nothing outlives a transaction, so PgBouncer's transaction mode is safe.

_database = environment.database_parameters(_home)
DATABASES = {
    "default": {
        "ENGINE": "review.installation.backend",
        "NAME": _database.pop("dbname"),
        "USER": _database.pop("user", ""),
        "PASSWORD": _database.pop("password", ""),
        "HOST": _database.pop("host", ""),
        "PORT": _database.pop("port", ""),
        "DISABLE_SERVER_SIDE_CURSORS": True,
        "OPTIONS": {
            "application_name": "corrigenda",
            "connect_timeout": 5,
            "isolation_level": IsolationLevel.READ_COMMITTED,
            # A server that vanished without hanging up is noticed within a minute.
            "keepalives_idle": 30,
            "keepalives_interval": 10,
            "keepalives_count": 3,
            **_database,
            "pool": {"min_size": 1, "max_size": 20, "timeout": 5, "reconnect_timeout": 2},
        },
    }
}

CACHES = {
    "default": {
        "BACKEND": "review.site.cache.Cache",
        "LOCATION": "review_cache",
        # Culling a full cache would forget failed sign-ins.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Static files are served from where they lie, and browsers ask whether each has changed.

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

# Requests. A character takes up to twelve bytes once it is escaped in JSON or in a form.

CORRIGENDA_MAX_UPLOAD_BYTES = LIMITS.import_bytes + MEGABYTE
DATA_UPLOAD_MAX_MEMORY_SIZE = MEGABYTE + max(
    6 * LIMITS.episode_bytes, 12 * LIMITS.text * LIMITS.links
)
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 5_000

# Security

ALLOWED_HOSTS = environment.allowed_hosts(_url)
CSRF_TRUSTED_ORIGINS = [CORRIGENDA_URL]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_SSL_HOST = _url.netloc
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https

# Mail and other messages

CORRIGENDA_PRIVATE_DESTINATIONS = environment.private_destinations()
CORRIGENDA_SENDS_DIGESTS = environment.sends_digests()
_mail = environment.mail_server()
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if _mail else 'dummy'}.EmailBackend"
EMAIL_HOST = _mail.get("host", "")
EMAIL_PORT = _mail.get("port", 25)
EMAIL_HOST_USER = _mail.get("user", "")
EMAIL_HOST_PASSWORD = _mail.get("password", "")
EMAIL_USE_TLS = _mail.get("scheme") == "smtp+tls"
EMAIL_USE_SSL = _mail.get("scheme") == "smtps"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("CORRIGENDA_MAIL_FROM") or f"corrigenda@{_url.hostname}"

# Logs

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "review.site.logs.DiscreetFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
