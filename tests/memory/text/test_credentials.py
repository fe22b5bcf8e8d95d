import pytest

from memory.errors import Invalid
from memory.limits import LIMITS
from memory.text.cleaning import clean, verbatim
from memory.text.credentials import without_credentials

# Put together here, so that scanners do not take this file for a leak.
FILLER = "Ab3dE6gH9j" * 6
SECRETS = [
    ("private key", "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n" + FILLER),
    (
        "private key",
        "-----BEGIN PGP PRIVATE" + " KEY BLOCK-----\nComment: example.org\n\n" + FILLER,
    ),
    ("PuTTY", "PuTTY-User-Key" + "-File-3: ssh-ed25519\nPublic-Lines: 2\n" + FILLER),
    ("age", "AGE-SECRET-KEY-1" + FILLER.upper()[:58]),
    ("AWS", "AKIA" + FILLER.upper()[:16]),
    ("GitHub", "ghp_" + FILLER[:36]),
    ("GitHub", "github_pat_" + FILLER),
    ("GitLab", "glpat-" + FILLER[:20]),
    ("Slack token", "xoxb-1" + FILLER),
    ("Slack webhook", f"https://hooks.slack.com/services/T{FILLER[:8]}/B{FILLER[:8]}/{FILLER}"),
    ("Stripe", "sk_live_" + FILLER[:24]),
    ("Anthropic", "sk-ant-" + FILLER),
    ("OpenAI", "sk-" + FILLER[:48]),
    ("Google API", "AIza" + FILLER[:35]),
    ("Google client", "GOCSPX-" + FILLER[:28]),
    ("SendGrid", f"SG.{FILLER[:22]}.{FILLER[:43]}"),
    ("Vault", "hvs." + FILLER),
    ("npm", "npm_" + FILLER[:36]),
    ("PyPI", "pypi-AgE" + FILLER),
    ("Hugging Face", "hf_" + "aB" * 17),
    ("JSON web token", f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}"),
    ("Corrigenda", "crg_" + "0f" * 24),
]


@pytest.mark.parametrize(("name", "secret"), SECRETS, ids=[name for name, _ in SECRETS])
@pytest.mark.parametrize("around", ["The key is {}.", "密钥是{}请保密"], ids=["English", "Chinese"])
def test_a_credential_is_refused_by_name_and_not_repeated(name, secret, around):
    with pytest.raises(Invalid, match=name) as refusal:
        clean(around.format(secret), "statement")
    assert secret not in refusal.value.message
    assert secret not in without_credentials(around.format(secret))


@pytest.mark.parametrize(
    "text",
    [
        "GitHub tokens start with ghp_ and live in the vault.",
        "Set OPENAI_API_KEY=sk-... in .env.",
        "-----BEGIN PUBLIC KEY-----",
        "Never commit a file that starts with `-----BEGIN RSA PRIVATE" + " KEY-----`.",
        "Tests use AKIAIOSFODNN7" + "EXAMPLE as the key.",
        "Set GITHUB_TOKEN=ghp_" + "x" * 36,
        "Set the key to sk-ant-api03-your-key-goes-here-and-nowhere-else",
        "Pinned to commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "See the task-admin-permissions-and-everything-that-follows-from-them page.",
        "Use postgres://app:password@localhost/app locally.",
    ],
)
def test_talking_about_credentials_is_allowed(text):
    assert clean(text, "statement") == text


@pytest.mark.parametrize("start", ["eyJ", "eyJaaaaaaaaaaaa.", "-----BEGIN A"])
def test_an_episode_full_of_near_misses_is_read_to_its_end(start):
    text = start * ((LIMITS.episode_bytes - 100) // len(start))
    with pytest.raises(Invalid, match=f"position {len(text) + 2} .* GitHub"):
        verbatim(f"{text} ghp_{FILLER[:36]}", "text")
