"""Download a file from a mirror, within its rate limit."""

import time
from contextlib import suppress
from pathlib import Path

import requests
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from actlib.io.files import check_size, replacing

#: The cause of a failure after which no other address is worth trying.
NO_NETWORK = "there is no network, or GitHub does not answer"
#: The least seconds to wait before each further attempt, as the mirror limits its rate.
PAUSES = (1.0, 2.0, 5.0, 15.0, 45.0, 120.0)
#: A mirror that asks for a longer wait, in seconds, is given up.
LONGEST_WAIT = 300
#: Seconds to wait for a connection, and then for each piece. GitHub packs an archive on request.
TIMEOUTS = (4, 60)
#: Over three times the largest archive.
MAX_BYTES = 2**29


def download(address: str, path: Path, size: int) -> str | None:
    """Fetch a file of about ``size`` bytes, whole or not at all. Return why it failed, if it did.

    The cause is returned, not raised, so that the user's error has no library's chained to it.
    """
    pauses = list(PAUSES)
    with tqdm(desc=path.name, total=size, unit="B", unit_scale=True, leave=False, delay=0.5) as bar:
        while True:
            try:
                _save(address, path, bar)
                return None
            except (OSError, ValueError) as error:
                cause, wait = _diagnose(error)
            if wait is None or wait > LONGEST_WAIT or not pauses:
                return cause
            wait = max(wait, pauses.pop(0))
            bar.reset()
            bar.set_postfix_str(f"{cause}; trying again in {wait:.0f} s")
            time.sleep(wait)
            bar.set_postfix_str("")


def _save(address: str, path: Path, bar: tqdm) -> None:
    with requests.get(address, stream=True, timeout=TIMEOUTS) as response:
        response.raise_for_status()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=False) as file:
            for piece in response.iter_content(2**16):
                bar.update(file.write(piece))
                check_size(file.tell(), MAX_BYTES)


def _diagnose(error: Exception) -> tuple[str, float | None]:
    """Say why a download failed, and the seconds after which another attempt could succeed."""
    if isinstance(error, requests.HTTPError) and (answer := error.response) is not None:
        cause = f"the mirror answered {answer.status_code} {answer.reason}"
        with suppress(KeyError, InvalidHeader):
            wait = Retry().parse_retry_after(answer.headers["Retry-After"])
            return f"{cause} and asks for a wait of {wait:.0f} seconds", wait
        return cause, 0 if answer.status_code == 429 or answer.status_code >= 500 else None
    if isinstance(error, requests.exceptions.SSLError):
        return "no trusted connection to the mirror could be made", None
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return NO_NETWORK, None
    if isinstance(error, requests.RequestException):
        return "the connection was cut", 0
    return f"it could not be saved ({error})", None
