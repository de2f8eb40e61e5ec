"""Network addresses: which are allowed, and how to show them without their secrets."""

import re

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "rtp", "udp", "tcp", "http", "https", "srt", "decklink")
HIDDEN = "***"

_SCHEME = re.compile(r"([a-z][a-z0-9+]{0,15})://", re.IGNORECASE)
_URL = re.compile(_SCHEME.pattern + r"(\S+)", re.IGNORECASE)
_SECRET_PROPERTY = re.compile(
    r"""\b(passphrase|password|streamid|[\w-]*-pw)\s*=\s*("[^"]*"|'[^']*'|\S+)""", re.IGNORECASE
)


def scheme_of(address: str) -> str | None:
    match = _SCHEME.match(address)
    return match[1].lower() if match else None


def redact(text: str) -> str:
    """Cut every URL in a text down to its scheme, host and port: keys hide in paths and queries too."""
    return _SECRET_PROPERTY.sub(rf"\1={HIDDEN}", _URL.sub(_redact_url, text))


def _redact_url(match: re.Match[str]) -> str:
    url = match[2].rstrip(".,:;'\")]") if "/" in match[2] else match[2]
    credentials, _, rest = url.rpartition("@")
    host = re.split(r"[/?#]", rest)[0]
    if re.search(r"[/?#]", credentials):  # the @ may be in a path or a password, so no part is safe
        return f"{match[1]}://{HIDDEN}{match[2][len(url) :]}"
    login = f"{HIDDEN}@" if credentials else ""
    path = f"/{HIDDEN}" if rest[len(host) :].strip("/") else ""
    return f"{match[1]}://{login}{host}{path}{match[2][len(url) :]}"
