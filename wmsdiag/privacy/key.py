"""This machine's masking key, and the encryption of what only this machine may read again."""

import hmac
import secrets

from wmsdiag.config.keys import kept_key
from wmsdiag.config.profiles import user_folder

_NONCE_BYTES = 12


def masking_key() -> bytes:
    """Returns the key, which is made on first use. With it anyone could test guesses, so it is not in a workspace."""
    return kept_key(user_folder() / "mask.key", "the masking key").encode()


class Cipher:
    """Encrypts with AES-GCM, under a key that is derived from `key` for one purpose."""

    def __init__(self, key: bytes, purpose: str) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # A server starts without it.

        self._cipher = AESGCM(hmac.digest(key, purpose.encode(), "sha256"))

    def encrypt(self, text: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, text.encode(errors="surrogatepass"), None)

    def decrypt(self, data: bytes) -> str:
        """Raises ValueError if the data is damaged, or was encrypted with another key."""
        from cryptography.exceptions import InvalidTag

        try:
            return self._cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None).decode(errors="surrogatepass")
        except (InvalidTag, TypeError):
            raise ValueError("it is damaged, or was encrypted with another key") from None
