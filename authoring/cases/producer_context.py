"""A span's ids, flags and tracestate: well formed, awkward and malformed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import produces, produces_with
from authoring.kit.spans import POLICIES, Span
from authoring.kit.values import hex_value, mark, slug


def ids() -> Iterator[Vector]:
    """The block's ids stand for the span's own. The likely bug is to format them as numbers."""

    def follows(span: Span) -> None:
        span.put("/attributes/gen_ai.response.id", f"chatcmpl-{mark(span.label)}")
        span.put("/attributes/gen_ai.tool.call.id", f"call-{mark(f'{span.label} call')}")
        attribute_paths = ["/attributes/gen_ai.response.id", "/attributes/gen_ai.tool.call.id"]
        span.expect["follows"] = ["/trace_id", "/span_id", "/parent_span_id", *attribute_paths]

    def leading_zeros(span: Span) -> None:
        span.fields.update({name: "00" + span.fields[name][2:] for name in ("span_id", "parent_span_id")})
        span.put("/trace_id", "0" * 16 + hex_value(span.label, 16))

    shows = "What stands for an id changes when that id does."
    yield from produces("ids/follow-the-span", "OTEL-TRUE-TO-SPAN", shows, follows, also=["BASE-ACTION-ID"])
    shows = "The ids start with zeros, which formatting them as numbers loses."
    yield from produces("ids/leading-zeros", "OTEL-TRUE-TO-SPAN", shows, leading_zeros, also=["OTEL-HEX-LENGTH"])
    for flags in ("00", "02", "03", "ff"):
        yield from produces_with(
            f"ids/flags-{flags}", "OTEL-TRUE-TO-SPAN", f"The flags are {flags}.", {"/trace_flags": flags}
        )


def malformed_ids() -> Iterator[Vector]:
    """Hex fields have a fixed length and lower-case digits, so a malformed id is never copied."""
    faults = {
        "uppercase": ("OTEL-HEX-CASE", str.upper),
        "short": ("OTEL-HEX-LENGTH", lambda good: good[:-1]),
        "not-hex": ("OTEL-HEX-DIGITS", lambda good: good[:-1] + "z"),
        "0x-prefix": ("OTEL-HEX-DIGITS", lambda good: "0x" + good),
        "trailing-newline": ("OTEL-HEX-DIGITS", lambda good: good + "\n"),
        "empty": ("OTEL-HEX-LENGTH", lambda good: ""),
        "zero": ("OTEL-ZERO-ID", lambda good: "0" * len(good)),
    }
    for field in ("trace_id", "span_id", "parent_span_id"):
        for name, (requirement, spoil) in faults.items():

            def prepare(span: Span, field: str = field, spoil: Any = spoil) -> None:
                span.spoil(field, spoil(span.fields[field]))

            shows = f"The span's {field} is malformed ({name}): mend it, leave the block out, or refuse."
            policies = POLICIES if name == "uppercase" else ["assessed"]
            yield from produces(f"malformed/{slug(field)}-{name}", requirement, shows, prepare, policies=policies)
    for name, requirement, flags in (("uppercase", "OTEL-HEX-CASE", "0A"), ("short", "OTEL-HEX-LENGTH", "1")):
        shows = f"The span's trace_flags are {flags}: mend them, leave them out, or refuse."
        yield from produces(
            f"malformed/trace-flags-{name}", requirement, shows, partial(Span.spoil, field="trace_flags", value=flags)
        )


def tracestate() -> Iterator[Vector]:
    """The digest is over the header as it was received. The likely bug is to parse and rewrite it first."""
    many = ",".join(f"v{index:02}={'x' * 24}" for index in range(24))
    for name, shows, header in (
        ("one-member", "tracestate has one member.", "congo=t61rcWkgMzE"),
        ("unsorted", "Members keep their order and their case.", "rojo=00F067aa,congo=t61rcWkgMzE"),
        ("punctuation", "Values keep inner spaces and punctuation.", 'tenant@vendor=a b;c:"d"%20\\e'),
        ("over-512", "A header over 512 characters is digested whole.", many),
    ):
        yield from produces_with(f"tracestate/{name}", "OTEL-TRACESTATE-DIGEST", shows, {"/tracestate": header})
    for name, shows, header in (
        ("white-space", "The header has optional white space.", "a=1, b=2 ,\tc=3"),
        ("empty-members", "The header has empty members.", "a=1,,b=2,"),
    ):
        yield from produces_with(f"tracestate/{name}", "OTEL-TRACESTATE-AS-RECEIVED", shows, {"/tracestate": header})
