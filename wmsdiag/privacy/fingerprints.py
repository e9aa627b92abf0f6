"""Lets a file say which tenant it comes from, without naming the host or the tenant."""

import hashlib
from functools import cache
from urllib.parse import urlsplit

from wmsdiag.config.profiles import Profile

# Fixed, so that every machine gives a tenant the same fingerprint, and a second recording the same bytes.
_SALT = b"wmsdiag tenant fingerprint"
_DEFAULT_PORTS = {"http": 80, "https": 443}


def fingerprint_of(profile: Profile) -> str | None:
    """A digest of a real tenant's address and code. The demo and a dump have no address of their own, so give None."""
    if not profile.is_real_tenant:
        return None
    return _slow_digest(f"{_address(profile.url)} {profile.tenant}")


def _address(url: str) -> str:
    """The same text for each way of writing one address."""
    parts = urlsplit(url)
    address = str(parts.hostname)
    if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
        address += f":{parts.port}"
    return address + parts.path.lower()


@cache
def _slow_digest(text: str) -> str:
    """Uses scrypt, so that trying a list of likely hosts and codes costs 16 MB and tens of milliseconds for each."""
    return hashlib.scrypt(text.encode(errors="surrogatepass"), salt=_SALT, n=2**14, r=8, p=1, dklen=12).hex()
