"""Which web addresses may be sent a key."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_private_channel(url: str) -> bool:
    """Encrypted, or never off this machine; and written so that every parser finds the same host."""
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    is_plain = url.isprintable() and " " not in url and "\\" not in url and "@" not in parts.netloc
    return (
        has_host and is_plain and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url)))
    )
