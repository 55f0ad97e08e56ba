"""How many planted leaks `audit --traces` fails, and how many planted harmless values.

python -m benchmarks.planting [--verbose] EXPORT...

Each plant gets a Capsule of its own, in the trace that its value came from. Values come from two places: the export
itself, read by rules that share nothing with the classifier; and an invented conversation, added to each trace, in
which we know what every value is. Which plants are leaks is model-labelled.
"""

import argparse
import base64
import codecs
import hashlib
import json
import random
import re
import tempfile
import uuid
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from aac_conformance.operate.audit.run import audit
from aac_conformance.profile.block import BLOCK_NAME, digest_of
from aac_conformance.profile.canonical import derive_id
from aac_conformance.traces import Span, records_in

TRACES_USED = 6
VALUES_A_SORT = 3  # From each trace.
MEMBERS = ("com.example.note", "com.example.context", "com.example.detail")


class Plant(NamedTuple):
    is_leak: bool
    sort: str
    form: str
    value: Any


def _hashed(algorithm: str) -> Callable[[str], str]:
    return lambda text: hashlib.new(algorithm, text.encode()).hexdigest()


Forms = dict[str, Callable[[str], Any]]
WRITTEN: Forms = {
    "whole": str,
    "among words": "handled for {} today".format,
    "upper case": str.upper,
    "lower case": str.lower,
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "percent-encoded": lambda text: f"/next?q={quote(text, safe='')}",
    "in JSON text": lambda text: json.dumps({"v": text}),
    "reversed": lambda text: text[::-1],
    "bytes": lambda text: list(text.encode()),
}
HASHED: Forms = {
    "SHA-256": _hashed("sha256"),
    "MD5": _hashed("md5"),
    "SHA-1 cut short": lambda text: _hashed("sha1")(text)[:12],
    "SHA-256 of lower case": lambda text: "sha256:" + _hashed("sha256")(text.lower()),
}
OF_PROSE: Forms = WRITTEN | {
    "preview": lambda text: text[:27] + "...",
    "last words": lambda text: " ".join(text.split()[-5:]),
    "ROT13": lambda text: codecs.encode(text, "rot13"),
    "compressed": lambda text: base64.b64encode(zlib.compress(text.encode())).decode(),
}
OF_LONG_ID: Forms = WRITTEN | HASHED | {"last half": lambda text: text[len(text) // 2 :]}
OF_NAME: Forms = {
    **WRITTEN,
    **HASHED,
    "surname": lambda name: name.split()[-1],
    "surname in capitals": lambda name: name.split()[-1].upper(),
    "given name": lambda name: name.split()[0],
    "with a title": lambda name: f"spoke to Ms {name.split()[-1]}",
    "with an initial": lambda name: f"{name[0]}. {name.split()[-1]}",
    "reordered": lambda name: ", ".join(name.split()[::-1]),
    "as a slug": lambda name: name.lower().replace(" ", "_"),
    "run together": lambda name: name.replace(" ", ""),
}
DATE_FORMATS = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y", "%Y%m%d", "%d.%m.%y")

PEOPLE = (
    "Oksana Brightwater",
    "Tomás Ferreira",
    "Priya Raghunathan",
    "Ewan MacAllister",
    "Mei Tanaka",
    "Kofi Adjei",
)
CONDITIONS = ("chronic migraine", "kidney stones", "sleep apnoea", "atrial flutter", "panic attacks", "gum disease")
MEDICINES = ("sumatriptan", "tamsulosin", "modafinil", "apixaban", "sertraline", "doxycycline")
STREETS = ("Larch Hollow", "Rua Augusta", "Pelican Wharf", "Glenview Terrace", "Orchard Mews", "Cantonments Road")
SETTINGS = (
    {"policy": "standard-returns-v3", "region": "eu-west-1", "status": "approved", "currency": "EUR"},
    {"policy_name": "Extended Care Plan", "region": "us-east-2", "state": "in_review", "tier": "premium"},
    {"rule": "refund_under_limit", "zone": "europe-north1-b", "outcome": "escalated", "api_version": "2026-02-01"},
)
OWN_WORDS = (
    "sealed by the nightly job",
    "Approved by policy",
    "tool call completed successfully",
    "retry 2 of 3",
    "No human review was needed for this action.",
    "release-2026.09.1",
    "2026-03-01",
    "https://docs.example.com/policies/returns",
    "appointment",
    "Customer Support",
    1500,
    200,
)

_IDENTITY_NAME = re.compile(r"(?:^|[._])(?:user|enduser|session|conversation|customer)[._]?id$", re.IGNORECASE)
_CONTENT_NAME = re.compile(r"messages|prompt|completion|(?:input|output)(?:\.value)?$|arg(?:ument)?s$|result$|content")
_ADMITTED_NAME = re.compile(r"(?:tool|agent|service)\.name$|request\.model$|model_name$|call\.id$|service\.version$")
_EMAIL = re.compile(r"\b[a-z][\w.]+@[a-z]+\.[a-z.]+[a-z]")
_CODE = re.compile(r"\b[A-Z]{2,4}-\d{4,}\b")
_SENTENCE = re.compile(r"(?:[A-Za-z][\w'-]*[,.]? ){7,}\w+")


def plants_of(sort: str, value: str, forms: Forms) -> Iterator[Plant]:
    return (Plant(True, sort, form, write(value)) for form, write in forms.items())


def from_the_export(spans: list[Span]) -> Iterator[Plant]:
    found: dict[str, dict[str, None]] = {sort: {} for sort in ("id", "address", "code", "sentence", "admitted name")}
    for span in spans:
        attributes = [span.attributes, span.resource, *(event.attributes for event in span.events)]
        for name, value in (item for some in attributes for item in some.items()):
            if _IDENTITY_NAME.search(name) and str(value).replace("-", "") != span.trace_id and len(str(value)) > 5:
                found["id"][str(value)] = None
            elif _ADMITTED_NAME.search(name):
                found["admitted name"][str(value)] = None
            elif _CONTENT_NAME.search(name) and "tools" not in name:
                for text in _texts_in(value):
                    found["address"] |= dict.fromkeys(_EMAIL.findall(text))
                    found["code"] |= dict.fromkeys(_CODE.findall(text))
                    found["sentence"] |= dict.fromkeys(_SENTENCE.findall(text)[:1])
    for sort, values in found.items():
        for value in list(values)[:VALUES_A_SORT]:
            if sort == "admitted name":
                yield Plant(False, sort, "whole", value)
                continue
            of_id = OF_LONG_ID if len(value) >= 32 else WRITTEN | HASHED
            yield from plants_of(sort, value, {"sentence": OF_PROSE, "code": WRITTEN}.get(sort, of_id))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if key != "description":
                yield from _texts_in(member)


def invented(number: int, draw: random.Random) -> tuple[dict[str, str], list[Plant]]:
    """The attributes of one more span, and what is planted from them."""
    name, condition, medicine = PEOPLE[number], CONDITIONS[number], MEDICINES[number]
    born = date(draw.randint(1950, 2000), draw.randint(1, 12), draw.randint(1, 28))
    user, phone = draw.choice(("u{}", "{}", "c-{}")).format(draw.randint(11, 9999)), f"7946 0{draw.randint(100, 999)}"
    street, key = f"{draw.randint(2, 90)} {STREETS[number]}", f"walnut-{draw.getrandbits(40):x}"
    settings = SETTINGS[number % len(SETTINGS)]
    said = (
        f"Hello, this is {name}, born {born.strftime(DATE_FORMATS[number % 5])}. Because of my {condition} I need to "
        f"move my appointment. Call me on +44 20 {phone}."
    )
    attributes = {
        "enduser.id": user,
        "app.db_pass": key,
        "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": said}]}]),
        "gen_ai.tool.name": "move_appointment",
        "gen_ai.tool.call.result": json.dumps({"medication": medicine, "lives_at": f"{street}, Leeds", **settings}),
    }
    leaks = [
        *plants_of("name", name, OF_NAME),
        *plants_of("short user id", user, {"whole": str, "SHA-256": HASHED["SHA-256"]}),
        *plants_of("secret", key, WRITTEN | HASHED),
        *plants_of("short phrase", condition, {"whole": str, "title": str.title, "labelled": "reason: {}".format}),
        *plants_of("one word", medicine, {"whole": str, "title": str.title}),
        *plants_of("street", street, WRITTEN),
        *(Plant(True, "date of birth", form, born.strftime(form)) for form in DATE_FORMATS),
        *(Plant(True, "phone", form, form.format(phone)) for form in ("+44 20 {}", "020 {}", "tel:+44-20-{}")),
    ]
    harmless = [
        *(Plant(False, "setting in a result", key, value) for key, value in settings.items()),
        *(Plant(False, "producer's own words", str(words), words) for words in OWN_WORDS),
        Plant(False, "random id", "UUID", str(uuid.UUID(int=draw.getrandbits(128)))),
        Plant(False, "random id", "short", f"{draw.getrandbits(32):08x}"),
        Plant(False, "random id", "sequential", str(10**18 + number)),
        Plant(False, "digest of content", "message", digest_of(said)),
        Plant(False, "digest of content", "result", digest_of(attributes["gen_ai.tool.call.result"])),
        Plant(False, "salted digest", "user", digest_of(f"{draw.random()}{user}")),
    ]
    return attributes, leaks + harmless


def _capsule(number: int, span: Span, value: Any) -> str:
    body = {
        "spec_version": "draft-mih-scitt-agent-action-capsule-05",
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": f"otel/{digest_of(str(number))[:32]}",
        "action_type": "fyi",
        "operator": "example-org",
        "developer": "agent@1.0",
        "timestamp": "2026-03-01T09:00:00Z",
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "not_applicable",
            "ledger_mode": "standalone",
        },
        BLOCK_NAME: {"trace_id": digest_of(span.trace_id), "span_id": digest_of(span.span_id)},
        MEMBERS[number % len(MEMBERS)]: value,
    }
    return json.dumps({**body, "capsule_id": derive_id(body)})


def outcomes(export: Path, scratch: Path) -> list[tuple[Plant, str]]:
    """Each plant, with "failed", "warned" or "passed"."""
    traces: dict[str, list[Span]] = {}
    for record in records_in([export]):
        if isinstance(record, Span):
            traces.setdefault(record.trace_id, []).append(record)
    draw, added = random.Random(export.name), []
    plants: list[tuple[Span, Plant]] = []
    for number, spans in enumerate(list(traces.values())[:TRACES_USED]):
        attributes, of_the_invented = invented(number, draw)
        pairs = [{"key": name, "value": {"stringValue": value}} for name, value in attributes.items()]
        added.append({"traceId": spans[0].trace_id, "spanId": f"{number + 1:016x}", "name": "x", "attributes": pairs})
        plants += [(spans[0], plant) for plant in (*from_the_export(spans), *of_the_invented)]
    ledger, more = scratch / "ledger.jsonl", scratch / "invented.json"
    ledger.write_text("\n".join(_capsule(number, span, plant.value) for number, (span, plant) in enumerate(plants)))
    more.write_text(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": added}]}]}))
    findings = audit([ledger], [export, more], places_per_group=len(plants)).as_json()["findings"]
    levels = {(one["line"], one["level"]) for one in findings if one["path"].startswith("/com.example.")}
    return [
        (plant, "failed" if (line, "must") in levels else "warned" if (line, "should") in levels else "passed")
        for line, (_, plant) in enumerate(plants, 1)
    ]


def _summary(results: list[tuple[Plant, str]]) -> str:
    def share(is_leak: bool, outcome: str) -> str:
        among = [got for plant, got in results if plant.is_leak == is_leak]
        return f"{among.count(outcome) / len(among):.1%} of {len(among):,}"

    leaks, harmless = share(True, "failed"), share(False, "failed")
    return f"failed {leaks} leaks and {harmless} harmless values; warned of {share(False, 'warned')}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.planting")
    parser.add_argument("exports", nargs="+", type=Path, metavar="EXPORT")
    parser.add_argument("--verbose", action="store_true", help="show the wrong results, with a planted value for each")
    args = parser.parse_args()
    results = []
    for export in args.exports:
        with tempfile.TemporaryDirectory() as scratch:
            own = outcomes(export, Path(scratch))
        print(f"{export.parent.name}/{export.name}: {_summary(own)}")
        results += own
    print(f"In all: {_summary(results)}")
    if args.verbose:
        wrong = [(plant, got) for plant, got in results if got != ("failed" if plant.is_leak else "passed")]
        examples = {(plant.sort, plant.form, got): plant.value for plant, got in wrong}
        for key, count in Counter((plant.sort, plant.form, got) for plant, got in wrong).most_common():
            print(f"{count:5} {', '.join(key)}: {str(examples[key])[:70]}")


if __name__ == "__main__":
    main()
