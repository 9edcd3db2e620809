"""Requests to NCBI's E-utilities, through Biopython, with retries that pause."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import HTTPError
from xml.etree.ElementTree import Element

from linkagekit._support import check_count, import_extra
from linkagekit.errors import FileFormatError, InputError, LinkagekitError
from linkagekit.screening._citations.xml import xml_events

REPLY = "NCBI's reply"
_TIMEOUT, _LONGEST_PAUSE = 120.0, 60.0  # seconds
_MAX_BYTES = 2**28
# Biopython's rate limiter and retry count are global, so requests take turns.
_TURN = threading.Lock()


class Service:
    """One user's access. Biopython spaces the requests: 3 a second, or 10 with a key."""

    def __init__(self, email: str, api_key: str | None, retries: int) -> None:
        if not isinstance(email, str) or "@" not in email:
            raise InputError(f"NCBI asks for your address, as email='you@...'; got {email!r}.")
        self._retries = check_count(retries, "retries", 0)
        self._entrez = import_extra("Bio.Entrez", "screening")
        self._identity = {"email": email, "tool": "linkagekit"}
        if api_key:
            self._identity["api_key"] = api_key

    def ask(self, utility: str, fits: Callable[[Element], bool], **query: Any) -> Element:
        """Return a reply that ``fits``. Under load, NCBI sends errors and pages with status 200."""
        attempt = 0
        while True:
            pause, refused = 2.0 ** min(attempt, 6), False
            try:
                *_, (_, root) = xml_events(self._once(utility, query).lstrip(), REPLY)
                reported = next(root.iter("ERROR"), None)
                if reported is None and fits(root):
                    return root
                if reported is not None:
                    cause = f"it reports the error {(reported.text or '').strip()[:300]!r}"
                else:
                    expected = "a search result" if utility == "esearch" else "a set of citations"
                    cause = f"its reply, {root.tag[:60]!r}, is not {expected}"
            except HTTPError as error:
                error.close()
                cause = f"HTTP {error.code}"
                refused = error.code < 500 and error.code not in (408, 429)
                if refused and error.code != 400:  # a sound request also gets a 400 at times
                    attempt = self._retries
                asked = error.headers.get("Retry-After", "")
                pause = max(pause, float(asked)) if asked.isdecimal() else pause
            except (OSError, HTTPException, FileFormatError, UnicodeDecodeError) as error:
                cause = f"{type(error).__name__}: {error}"
            if attempt == self._retries and refused:
                raise InputError(
                    f"NCBI refused the request ({cause}). Check the query or the PMIDs, and "
                    "api_key."
                )
            if attempt == self._retries:
                raise LinkagekitError(
                    f"NCBI gave no usable answer in {attempt + 1} tries ({cause}). Check the "
                    "request and the connection, or try again later."
                )
            sleep(min(pause, _LONGEST_PAUSE))
            attempt += 1

    def _once(self, utility: str, query: dict[str, Any]) -> str:
        reply: Future[bytes | str] = Future()

        def request() -> None:
            try:
                call = getattr(self._entrez, utility)
                with call(db="pubmed", retmode="xml", **query, **self._identity) as handle:
                    reply.set_result(handle.read(_MAX_BYTES))  # any more fails to parse
            except Exception as error:
                reply.set_exception(error)

        with _TURN:
            # Biopython would retry a 429 at once, and has no timeout: hence the thread.
            tries, self._entrez.max_tries = self._entrez.max_tries, 1
            try:
                threading.Thread(target=request, daemon=True).start()
                content = reply.result(_TIMEOUT)
            finally:
                self._entrez.max_tries = tries
        return content if isinstance(content, str) else content.decode()
