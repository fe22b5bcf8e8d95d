"""Keeps secrets out of a record that every assistant reads and that nothing forgets."""

import re

from memory.errors import Invalid

# A key's first line is no secret until its data follows, perhaps after some header lines.
_KEY_DATA = r"(?:(?!-----)[\s\S]){0,300}?(?=[a-z]*[A-Z0-9])[A-Za-z0-9+/]{40}"
# Vendors' documented examples, jwt.io's among them, and what people type in place of a secret.
_PLACEHOLDER = re.compile(
    r"(?i:example|placeholder|redacted|changeme|your[_-]|x{6})|YOUR[A-Z]{3}|0{12}"
    r"|\.eyJzdWIiOiIxMjM0NTY3ODkw"
)
_FORMATS = {
    "a private key": rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_KEY_DATA}",
    "a PuTTY private key": rf"PuTTY-User-Key-File-\d: {_KEY_DATA}",
    "an age private key": r"\bAGE-SECRET-KEY-1[0-9A-Z]{58}",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40})",
    "a GitLab token": r"\bglpat-[\w-]{20}",
    "a Slack token": r"\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{15}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20}",
    "a Stripe key": r"\b[sr]k_live_[A-Za-z0-9]{20}",
    "an Anthropic or OpenAI key": r"\bsk-(?:(?:ant|proj|svcacct|admin)-[\w-]{30}|[A-Za-z0-9]{40})",
    "a Google API key": r"\bAIza[\w-]{35}",
    "a Google client secret": r"\bGOCSPX-[\w-]{28}",
    "a SendGrid key": r"\bSG\.[\w-]{22}\.[\w-]{43}",
    "a Vault token": r"\bhvs\.[\w-]{24}",
    "an npm token": r"\bnpm_[A-Za-z0-9]{36}",
    "a PyPI token": r"\bpypi-AgE[\w-]{40}",
    "a Hugging Face token": r"\bhf_[A-Za-z]{34}",
    "a JSON web token": r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20}",
    "a Corrigenda token": r"\bcrg_[0-9a-f]{48}",
}
# ASCII, or a key that follows Chinese text without a space would be in the middle of a word.
_ANY = re.compile("|".join(f"({pattern})" for pattern in _FORMATS.values()), re.ASCII)
# Every format has this many characters without a space. Little prose does, and it is quick to see.
_LONG_RUN = re.compile("[!-~]{20}")


def refuse_credentials(text: str, field: str) -> None:
    if found := _find(text):
        what = list(_FORMATS)[(found.lastindex or 1) - 1]
        raise Invalid(
            f"The text at position {found.start() + 1} looks like {what}. Credentials are refused, "
            "because every reader would be served them: say where the secret is kept instead.",
            field=field,
            code="credential",
        )


def without_credentials(text: str) -> str:
    """For text that is noted but not refused, such as the query on a receipt."""
    return "[held a credential]" if _find(text) else text


def _find(text: str) -> re.Match[str] | None:
    if not _LONG_RUN.search(text):
        return None
    # A key's header lines may well name example.org. Only its data can be a placeholder.
    secrets = ((found, found[0].split()[-1]) for found in _ANY.finditer(text))
    return next((found for found, secret in secrets if not _PLACEHOLDER.search(secret)), None)
