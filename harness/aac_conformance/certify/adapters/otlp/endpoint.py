"""Posting to one OTLP/HTTP endpoint. http.client follows no redirect and uses no proxy, so nothing else is reached."""

import base64
import http.client
import re
import ssl
import time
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
from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import plural

# OTLP has a client retry these and no others.
_RETRYABLE = (429, 502, 503, 504)
_BAD_DATA = 400
_FIRST_BACKOFF_SECONDS = 0.02
_MAX_RESPONSE_BYTES = 2**16
_ADVICE = {
    401: "; give the URL as https://USER:PASSWORD@HOST/...",
    404: "; the URL is used as it is, and usually ends in /v1/traces",
    415: "; it must take application/x-protobuf",
}


class _Response(NamedTuple):
    status: int
    retry_after: str
    body: bytes


class Endpoint:
    def __init__(self, url: str) -> None:
        """No message repeats the URL, which may hold a credential in any part but its host and port."""
        try:
            parts = urlsplit(url)
            host, self._port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or re.search(r"[^!-~]", url):
            raise CannotRun("--otlp takes an http or https URL in ASCII, such as http://127.0.0.1:4318/v1/traces")
        self._host = host
        self.name = parts.netloc.rpartition("@")[2]
        self._path = f"{parts.path or '/'}?{parts.query}" if parts.query else parts.path or "/"
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None
        self._headers = {"Content-Type": "application/x-protobuf", "User-Agent": f"aac-conformance/{__version__}"}
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        if login != ":":
            self._headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"

    def post(self, body: bytes, timeout: float) -> str:
        """What the endpoint said of spans that it rejected, if anything. It is not asked again about those."""
        deadline = time.monotonic() + timeout
        backoff = _FIRST_BACKOFF_SECONDS
        while True:
            try:
                response = self._post_once(body, max(deadline - time.monotonic(), _FIRST_BACKOFF_SECONDS))
            except ConnectionError as error:
                trouble, wait = f"cannot be reached: {error.strerror or 'it closed the connection'}", backoff
            else:
                if response.status not in _RETRYABLE:
                    return _rejection(response)
                trouble, wait = f"answered {response.status}", max(backoff, _seconds_in(response.retry_after))
            if time.monotonic() + wait > deadline:
                raise AdapterFault(f"the endpoint {trouble}, and {timeout:g} s leave no time to try again", hung=True)
            time.sleep(wait)
            backoff *= 2

    def _post_once(self, body: bytes, timeout: float) -> _Response:
        connection = (
            http.client.HTTPSConnection(self._host, self._port or 443, timeout=timeout, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self._host, self._port or 80, timeout=timeout)
        )
        try:
            with closing(connection):
                connection.request("POST", self._path, body, {**self._headers, "Connection": "close"})
                response = connection.getresponse()
                return _Response(
                    response.status, response.getheader("Retry-After", ""), response.read(_MAX_RESPONSE_BYTES)
                )
        except ConnectionError:
            raise
        except TimeoutError:
            raise AdapterFault("the endpoint did not answer in time", hung=True) from None
        except OSError as error:
            raise AdapterFault(f"the endpoint cannot be reached: {error.strerror or type(error).__name__}") from None
        except http.client.HTTPException:
            raise AdapterFault("the endpoint does not answer in HTTP/1.1; OTLP over gRPC is not spoken") from None


def _rejection(response: _Response) -> str:
    if response.status == _BAD_DATA:
        with suppress(DecodeError):
            # The body is a google.rpc.Status, whose code and message are laid out as this message's two fields are.
            message = ExportTracePartialSuccess.FromString(response.body).error_message
            return f"The endpoint rejected a batch with status 400: {message}"
        return "The endpoint rejected a batch with status 400."
    if 300 <= response.status < 400:
        raise AdapterFault(f"the endpoint answered {response.status}; a redirect is never followed")
    if not 200 <= response.status < 300:
        raise AdapterFault(f"the endpoint answered {response.status}{_ADVICE.get(response.status, '')}")
    # The ledger shows what was taken, so a body in another format does no harm.
    with suppress(DecodeError):
        partial = ExportTraceServiceResponse.FromString(response.body).partial_success
        if partial.rejected_spans:
            return f"The endpoint rejected {plural(partial.rejected_spans, 'span')}: {partial.error_message}"
    return ""


def _seconds_in(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    try:
        return (
            int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
