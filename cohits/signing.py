"""The signature on an id that we hand out and later take back."""

import base64
import hmac
from functools import lru_cache


def signature(key: bytes, text: bytes, size: int) -> bytes:
    """Return the first `size` bytes of the HMAC-SHA256, in base64 for URLs."""
    # `hmac.digest` would let go of the interpreter's lock, and a busy service waits long to get it back.
    signed = _keyed(key).copy()
    signed.update(text)
    return base64.urlsafe_b64encode(signed.digest()[:size])


@lru_cache(16)
def _keyed(key: bytes) -> hmac.HMAC:
    return hmac.new(key, digestmod="sha256")
