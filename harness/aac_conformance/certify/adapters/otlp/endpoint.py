"""Posting to one OTLP/HTTP endpoint. http.client follows no redirect and uses no proxy, so nothing else is reached."""

import base64
import http.client
import re
import ssl
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceResponse,
)

from aac_conformance import __version__
from aac_conformance.certify.adapters.otlp.encoding import as_json, as_protobuf
from aac_conformance.certify.adapters.protocol import Span
from aac_conformance.certify.adapters.session import SPANS_PER_TIMEOUT
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import plural, shorten

# OTLP has a client retry these and no others.
_RETRYABLE = (429, 502, 503, 504)
_TOO_LARGE = 413
# These say that the set-up is wrong. Any other error is the endpoint's answer to the spans.
_ADVICE = {
    **dict.fromkeys((401, 403, 407), "give its credential with --header 'Authorization: Bearer TOKEN'"),
    **dict.fromkeys((404, 405), "the URL is used as it is, and usually ends in /v1/traces"),
    415: "it must take application/x-protobuf",
}
_SDK_BATCH = 512
_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS = 0.02, 1.0
_HANG_UPS_ALLOWED = 4
_MAX_RESPONSE_BYTES = 2**16
_HEADER = re.compile(r"([!#-'*+.^-z|~0-9A-Z-]+):[ \t]*([!-~](?:[ -~]*[!-~])?)[ \t]*")
_OUR_HEADERS = ("content-type", "content-length", "content-encoding", "transfer-encoding", "connection")


class _Response(NamedTuple):
    status: int
    retry_after: str
    content_type: str
    body: bytes


class Endpoint:
    def __init__(self, url: str, headers: Iterable[str], patience: float) -> None:
        """No message repeats a header's value, or more of the URL than its host and port: they may be credentials."""
        try:
            parts = urlsplit(url)
            host, self._port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or re.search(r"[^!-~]", url):
            raise CannotRun("--otlp takes an http or https URL in ASCII, such as http://127.0.0.1:4318/v1/traces")
        self._host, self._patience = host, patience
        self.name = parts.netloc.rpartition("@")[2]
        self._path = f"{parts.path or '/'}?{parts.query}" if parts.query else parts.path or "/"
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None
        self._headers = {"Content-Type": "application/x-protobuf", "User-Agent": f"aac-conformance/{__version__}"}
        password = unquote(parts.password or "")
        self._secrets = [password, parts.query]
        if parts.username or password:
            login = base64.b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode()
            self._headers["Authorization"] = f"Basic {login}"
            self._secrets.append(login)
        for header in headers:
            if not (found := _HEADER.fullmatch(header)):
                raise CannotRun(
                    "--header takes 'NAME: VALUE', in ASCII and on one line, with a value that is not empty"
                )
            if found[1].lower() in _OUR_HEADERS:
                raise CannotRun(f"--header cannot set {found[1]}, which OTLP fixes")
            self._headers[found[1].title()] = found[2]
            self._secrets += [found[2], found[2].split()[-1]]

    def send(self, spans: Sequence[Span], *, as_old_sdk: bool = False) -> str:
        """Posts the spans. Returns the endpoint's message if it rejected any, which are not sent again, or else ""."""
        body = as_protobuf(as_json(spans, as_old_sdk=as_old_sdk))
        deadline, backoff, hang_ups = time.monotonic() + self._patience, _FIRST_BACKOFF_SECONDS, 0
        while True:
            try:
                # An endpoint may seal and sync each span before it answers.
                response = self._post(body, self._patience * max(1, len(spans) / SPANS_PER_TIMEOUT))
            except ConnectionRefusedError as error:
                trouble, wait = f"cannot be reached: {error.strerror}", backoff
            except ConnectionError:
                if len(spans) > _SDK_BATCH:
                    return self._send_in_halves(spans)  # Some servers hang up on a large body.
                hang_ups += 1
                if hang_ups > _HANG_UPS_ALLOWED:
                    return f"The endpoint closed the connection {hang_ups} times without an answer."
                trouble, wait = "closed the connection", backoff
            else:
                # A burst may never fit into the endpoint's queue, but the batches of an SDK must.
                is_too_many = response.status in _RETRYABLE and len(spans) > _SDK_BATCH
                if is_too_many or (response.status == _TOO_LARGE and len(spans) > 1):
                    time.sleep(min(max(0, _seconds_in(response.retry_after)), self._patience))
                    return self._send_in_halves(spans)
                if response.status not in _RETRYABLE:
                    return self._rejection(response)
                trouble, wait = f"answered {response.status}", max(backoff, _seconds_in(response.retry_after))
            if time.monotonic() + wait > deadline:
                raise self._error(f"{trouble}, and {self._patience:g} s leave no time to try again")
            time.sleep(wait)
            backoff = min(backoff * 2, _LONGEST_BACKOFF_SECONDS)

    def _send_in_halves(self, spans: Sequence[Span]) -> str:
        middle = len(spans) // 2
        first, second = self.send(spans[:middle]), self.send(spans[middle:])
        return first or second

    def _post(self, body: bytes, timeout: float) -> _Response:
        connection = (
            http.client.HTTPSConnection(self._host, self._port or 443, timeout=timeout, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self._host, self._port or 80, timeout=timeout)
        )
        try:
            with closing(connection):
                connection.request("POST", self._path, body, {**self._headers, "Connection": "close"})
                response = connection.getresponse()
                retry_after, content_type = (
                    response.getheader("Retry-After", ""),
                    response.getheader("Content-Type", ""),
                )
                return _Response(response.status, retry_after, content_type, response.read(_MAX_RESPONSE_BYTES))
        except ConnectionError:
            raise
        except TimeoutError:
            raise self._error(f"did not answer within {timeout:g} s") from None
        except OSError as error:
            raise self._error(f"cannot be reached: {error.strerror or type(error).__name__}") from None
        except http.client.HTTPException:
            raise self._error("does not answer in HTTP/1.1; OTLP over gRPC is not spoken") from None

    def _rejection(self, response: _Response) -> str:
        if 300 <= response.status < 400:
            raise self._error(f"answered {response.status}; a redirect is never followed")
        if response.status in _ADVICE:
            raise self._error(f"answered {response.status}; {_ADVICE[response.status]}")
        if not 200 <= response.status < 300:
            return f"The endpoint rejected a batch with status {response.status}: {self._shown(_message_in(response))}"
        # The ledger shows what was taken, so a body in another format does no harm.
        with suppress(DecodeError):
            partial = ExportTraceServiceResponse.FromString(response.body).partial_success
            if partial.rejected_spans:
                count = plural(partial.rejected_spans, "span")
                return f"The endpoint rejected {count}: {self._shown(partial.error_message)}"
        return ""

    def _shown(self, message: str) -> str:
        """An endpoint may repeat the credential that it was given."""
        if any(secret and secret in message for secret in self._secrets):
            return "its message holds a credential, and is withheld"
        return shorten(message.strip(), 500) or "it gave no reason"

    def _error(self, trouble: str) -> CannotRun:
        return CannotRun(f"the endpoint at {self.name} {trouble}")


def _message_in(response: _Response) -> str:
    if not response.content_type.startswith(("text/", "application/json")):
        with suppress(DecodeError):
            # The body is a google.rpc.Status, whose code and message are laid out as this message's two fields are.
            return ExportTracePartialSuccess.FromString(response.body).error_message
    return response.body.decode(errors="replace")


def _seconds_in(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    try:
        return (
            int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
