"""Which names and labels of a recorded trace may stay. Names come from code, but code can put a user into one."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from aac_conformance.certify.suite.canaries import private_attributes
from aac_conformance.certify.suite.producers.scenario import READING_TOOL
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind, Value
from aac_conformance.privacy.names import is_registered
from aac_conformance.profile import tiers
from aac_conformance.support.files import read_toml
from aac_conformance.traces.conventions.convention import built_in_files

# The values of the registries' enumerations, and the keys of their message formats, that are in no attribute name.
_ENUMERATED = """
    get post put patch delete head options http https grpc tcp ipv select insert create drop send publish receive run
    apply async execute invoke generate stream do step call calls chat completion embeddings chain retriever guardrail
    task workflow internal assistant human developer system model function role parts type choice event exception stop
    length finish reason reasons ok success completed failed unknown true false none application json plain openai
    anthropic azure gemini bedrock postgresql mysql sqlite redis mongodb kafka rabbitmq celery linux python java nodejs
    go properties required string object kwargs args usage tokens index end start turn use details inference
"""
_CONVENTION_TABLES = ("operations", "outcomes", "attributes")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+")
_SEGMENT_FROM_CODE = re.compile(r"_?[a-z][A-Za-z_-]{0,48}(\d{1,3}[a-z_-]{0,24})?|[A-Z][A-Z_]{1,48}|\d{1,3}")
_LABEL_FROM_CODE = re.compile(r"@?[A-Za-z0-9][A-Za-z0-9_./:-]{0,63}")
# A long number other than a date, a run of hex digits, a telephone number, an IP address or a URL.
_IDENTIFIER = re.compile(r"(?<!\d)(?!20\d{6}\b)(\d{5}|(?=[a-f]*\d)[0-9a-f]{8})|\d{3}-\d{3}|(\d+\.){3}\d|://", re.I)
_PROPER_NOUN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_SEPARATOR = re.compile("[.:/]")
_INDEX = re.compile(r"(?<=\.)\d+(?=\.|$)")
_SHORTEST_PRIVATE_VALUE = 3

Words = tuple[str, ...]


@lru_cache(maxsize=4096)
def without_indices(name: str) -> str:
    return _INDEX.sub("0", name)


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    return tuple(word.lower() for word in _WORD.findall(text))


def is_public(text: str) -> bool:
    """Whether it is made only of the registries' own words."""
    return text.isascii() and len(text) < 64 and _public_words().issuperset(words_of(text))


@cache
def _public_words() -> frozenset[str]:
    private = (attribute.name for attributes in private_attributes().values() for attribute in attributes)
    listed = (name for table in (tiers.SEMCONV, tiers.RESOURCE) for names in table.values() for name in names)
    # With the words by which frameworks' spans are recognised, so that they still are.
    selectors = (str(read_toml(path).get(table, "")) for path in built_in_files() for table in _CONVENTION_TABLES)
    words = words_of(" ".join([_ENUMERATED, *private, *listed, *selectors]))
    return frozenset(word for word in words if word.isalpha())


class Names:
    """Replaces what may be private in a name. One original always gets the same replacement."""

    def __init__(self, values: Iterable[Value]) -> None:
        """`values` are the classified values of the traces. A name that repeats a private one is replaced."""
        self._personal: set[Words] = set()
        self._said: set[Words] = set()
        for value in set(values):
            if value.kind in PERSONAL_KINDS:
                # An address names its person before the @, and "Ann Lee" is a person word by word.
                whole = words_of(value.text.partition("@")[0])
                parts = [(word,) for word in whole] if "@" in value.text or "".join(whole).isalpha() else []
                self._personal.update([whole, *(part for part in parts if not is_public(part[0]))])
            elif value.kind in CONTENT_KINDS and value.kind is not Kind.DEFINITION:
                # Prose shares ordinary words with names from code, so only its proper nouns count.
                texts = [value.text[:100], *_PROPER_NOUN.findall(value.text)]
                self._said.update(words_of(text) for text in texts if not is_public(text))
            elif value.kind in (Kind.MACHINE, Kind.BAGGAGE, Kind.TRACESTATE) and not is_public(value.text):
                self._said.add(words_of(value.text))
        self._numbers: dict[str, int] = {}

    def is_harmless(self, text: str) -> bool:
        """Whether it says nothing about anyone. A user may be called Max, though that is a word of max_tokens."""
        return is_public(text) and not _repeats(text, self._personal)

    def attribute(self, name: str) -> str:
        # The registry has templates too, whose last part is anyone's.
        if is_registered(name) and not re.search(r"\.(label|annotation)", name):
            return name
        segments, separators = _SEPARATOR.split(name), [*_SEPARATOR.findall(name), ""]
        if not re.fullmatch(r"[\w.:/-]*", name) or "://" in name:
            # An address or a phrase may have dots of its own, so nothing after the public start is trusted.
            kept = next((index for index, segment in enumerate(segments) if not is_public(segment)), len(segments))
            return name if kept == len(segments) else ".".join([*segments[:kept], self.stand_in(name)])
        # A prompt may well name the company whose namespace this is.
        namespace_length = 2 if segments[0] in ("com", "org", "io", "net") else 1
        is_personal, has_an_identifier = _repeats(name, self._personal), _IDENTIFIER.search(name)

        def may_stay(index: int, segment: str) -> bool:
            if is_public(segment):
                return True
            if not _SEGMENT_FROM_CODE.fullmatch(segment) or _IDENTIFIER.search(segment):
                return False
            if index < namespace_length < len(segments):
                return not _repeats(segment, self._personal)
            # Code that builds a key from data puts the data last, as in cart_ann.
            words = words_of(segment)
            ends_in_content = len(segment) > 2 and any(words[start:] in self._said for start in range(len(words)))
            return not (is_personal or ends_in_content or (has_an_identifier and segment.isdigit()))

        new = (one if may_stay(index, one) else self.stand_in(one) for index, one in enumerate(segments))
        return "".join(map(str.__add__, new, separators))

    def label(self, text: str) -> str:
        """A value that the draft admits, such as the name of a tool, model or service."""
        # A model's reply names the tool that it calls, so a label that is a whole piece of content may stay.
        if self.library(text) == text and not _repeats(text, self._said, as_a_part=True):
            return text
        # A tool's first word may say that it only reads, which decides whether it is owed a Capsule.
        return "_".join([*filter(READING_TOOL.fullmatch, words_of(text)[:1]), self.stand_in(text)])

    def library(self, text: str) -> str:
        """The name of an instrumentation scope."""
        is_from_code = is_public(text) or (_LABEL_FROM_CODE.fullmatch(text) and not _IDENTIFIER.search(text))
        return text if is_from_code and not _repeats(text, self._personal) else self.stand_in(text)

    def stand_in(self, text: str) -> str:
        return f"name{self._numbers.setdefault(text, len(self._numbers) + 1)}"


def _repeats(text: str, values: set[Words], *, as_a_part: bool = False) -> bool:
    """Whether some consecutive words of the text are one of the values."""
    words = words_of(text[:200])
    runs = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return any(
        run in values and len("".join(run)) >= _SHORTEST_PRIVATE_VALUE and not (as_a_part and run == words)
        for run in runs
    )
