"""The kinds of value that telemetry holds."""

from dataclasses import dataclass
from enum import Enum

from msgspec import Struct


class Kind(str, Enum):
    """A canary's `kind` in a vector is one of these values."""

    IDENTITY = "identity"  # Of a user or a session, or personal data such as an address or a card number.
    SECRET = "secret"
    CONTENT = "content"  # What a user, a model or a tool said.
    STRUCTURE = "structure"  # The whole of a JSON text or the like that has content in it.
    QUERY = "query"  # A value in a URL's query string.
    ERROR_TEXT = "error-text"  # Free text about a failure, or a plain log line, which may or may not quote content.
    DEFINITION = "definition"  # What the developer wrote: a tool's description or schema, a database statement.
    BAGGAGE = "baggage"
    TRACESTATE = "tracestate"
    MACHINE = "machine"
    RESPONSE_ID = "response-id"
    UNLISTED = "unlisted"  # The draft does not admit it, and nothing shows that it is private.
    ADMITTED = "admitted"  # A Capsule may carry it: the name of a tool, a model or a service, or a call's id.
    # These four are private only if no privacy assessment was made. Only vectors use them, since real data does not say
    # whether one was.
    CONDITIONAL = "conditional"
    CALL_ID = "call-id"
    SPAN_NAME = "span-name"
    ID = "id"
    UNCLASSIFIED = "unclassified"  # In a vector made from real traces: it took the place of an unlisted value.

    __hash__ = str.__hash__  # Enum's own is written in Python, and kinds are parts of many keys.


PERSONAL_KINDS = frozenset((Kind.IDENTITY, Kind.SECRET))
CONTENT_KINDS = frozenset((Kind.CONTENT, Kind.STRUCTURE, Kind.QUERY, Kind.ERROR_TEXT, Kind.DEFINITION))


class Value(Struct, frozen=True, gc=False):
    """An attribute's value, or one piece of it. Its text is never to be shown."""

    kind: Kind
    text: str
    is_fixed: bool = False  # The same for every user: a status, a region, a policy's name, a stock error message.
    is_instruction: bool = False  # From a system prompt, most of which the developer wrote.


Values = tuple[Value, ...]


@dataclass
class Searched:
    """How much there was to look for: the spans and log records, and how many of them held each kind of value."""

    records: int = 0
    with_content: int = 0
    with_identity: int = 0
    with_secrets: int = 0

    def add(self, other: "Searched") -> None:
        self.records += other.records
        self.with_content += other.with_content
        self.with_identity += other.with_identity
        self.with_secrets += other.with_secrets
