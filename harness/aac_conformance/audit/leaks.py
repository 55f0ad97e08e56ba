"""Whether a span's never-enters values reached its Capsule, in clear or digested. Time is linear in both."""

import re
from collections.abc import Iterator

from aac_conformance.audit.needles import MAX_CLUE, clues_to, is_distinctive
from aac_conformance.audit.private import Private, SpanFacts
from aac_conformance.audit.texts import Texts
from aac_conformance.profile.block import ID_FIELDS, digest_of, within_block
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import Steps, pointer

EXCERPT_WORDS, EXCERPT_CHARACTERS = 6, 10
MAX_NAME_WORDS = 3

_REQUIREMENTS = {
    "identity": "OTEL-NO-IDENTITY",
    "secret": "BASE-NO-SECRETS",
    "content": "OTEL-NO-CONTENT",
    "baggage": "OTEL-NO-BAGGAGE",
    "tracestate": "OTEL-NO-TRACESTATE",
}
_PARTIES = (("operator",), ("developer",))
# These name what was acted on, so they lawfully share an order number or a tool's name with the arguments.
_REFERENCES = (("action_id",), ("effect", "type"), ("effect", "external_ref"))
# A word has its hyphens, so that one UUID is no excerpt.
_WORD = re.compile(r"[\w-]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")  # Thai, Japanese and Chinese.


def find_leaks(capsule: JsonObject, spans: list[SpanFacts]) -> list[Finding]:
    """Paths may hold the leaked value, as a key; messages never do."""
    private = list(dict.fromkeys(value for span in spans for value in span.private))
    if not private:
        return []
    texts = Texts(capsule)
    ids = {getattr(span, name) for span in spans for name in ID_FIELDS}
    public = "\n".join({span.public for span in spans})
    found = dict.fromkeys(_in_clear(texts, private, public, ids), "in clear")
    found |= dict.fromkeys(_excerpts(texts, private), "in clear")
    found |= dict.fromkeys(_digested(texts, private, ids), "digested")
    findings = (_judge(steps, value, form) for (steps, value), form in found.items())
    return list(dict.fromkeys(finding for finding in findings if finding))


def _in_clear(texts: Texts, private: list[Private], public: str, ids: set[str]) -> Iterator[tuple[Steps, Private]]:
    # Where a value is both an identifier and content, the identifier is the one to name.
    by_gravity = sorted(private, key=lambda value: value.is_personal)
    sources = {clue: value for value in by_gravity for clue in clues_to(value).clear if clue not in ids}
    joined = texts.joined
    for clue, start in texts.occurrences(sources):
        end = start + len(clue)
        # user-12 is not user-123. A long clue needs no such care, and may end in the middle of a word.
        if len(clue) < MAX_CLUE // 4 and (_splits_a_word(joined, start) or _splits_a_word(joined, end)):
            continue
        steps = texts.steps_at(start)
        if not _is_there_by_right(clue, sources[clue], steps, public):
            yield steps, sources[clue]


def _splits_a_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _is_there_by_right(clue: str, value: Private, steps: Steps, public: str) -> bool:
    """The names of a tool, model or tenant turn up in messages, and may be a user's name too."""
    is_own_name = clue in public or steps in _PARTIES
    if value.is_personal:
        return is_own_name and not is_distinctive(clue)
    if "@" in clue or clue.count(" ") >= MAX_NAME_WORDS:
        return False
    return is_own_name or (value.kind == "content" and steps in _REFERENCES and " " not in clue)


def _excerpts(texts: Texts, private: list[Private]) -> Iterator[tuple[Steps, Private]]:
    """Runs of words from the middle of a message."""
    if " " not in texts.joined and texts.joined.isascii():
        return
    members = texts.members()
    prose = [(steps, text) for steps, text in members if steps not in _PARTIES and (" " in text or not text.isascii())]
    runs = {run: steps for steps, text in prose for run in _runs(text.partition("\0")[2] or text)}
    for value in private if runs else ():
        for text in clues_to(value).prose:
            yield from ((runs[run], value) for run in _runs(text.lower()) if run in runs)


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    for tokens, length in ((_WORD.findall(text), EXCERPT_WORDS), (_UNSPACED.findall(text), EXCERPT_CHARACTERS)):
        yield from zip(*(tokens[start:] for start in range(length)), strict=False)


def _digested(texts: Texts, private: list[Private], ids: set[str]) -> Iterator[tuple[Steps, Private]]:
    sources = {digest: value for value in private for digest in clues_to(value).digests if not value.is_personal}
    sources |= {digest: value for value in private if value.is_personal for digest in clues_to(value).digests}
    for digest, start in texts.occurrences(sources):
        # Some SDKs use the trace id as the session id.
        if not any(digest_of(own).startswith(digest) for own in ids):
            yield texts.steps_at(start), sources[digest]


def _judge(steps: Steps, value: Private, form: str) -> Finding | None:
    path = pointer(steps)
    in_block = within_block(path) is not None
    requirement = _REQUIREMENTS[value.kind]
    if not in_block and not value.is_personal:
        if form == "digested":
            return None  # That is how a Capsule commits to content.
        if value.kind == "baggage":
            requirement = "OTEL-BAGGAGE-OUTSIDE"
    elif in_block and value.kind != "secret" and steps[-1] != value.source:
        requirement = "OTEL-NO-DISGUISE"
    return Finding(
        requirement, path, f"holds the {value.source} of its {'trace' if value.is_personal else 'span'}, {form}"
    )
