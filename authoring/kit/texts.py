"""Texts and times that are valid, and that some common code mishandles."""


def _run(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


# Each with the words for it in a vector's sentence.
TEXTS: dict[str, tuple[str, str]] = {
    "one-character": ("a single character", "x"),
    "zero": ("the digit 0, which some languages take for false", "0"),
    "null": ("the word null", "null"),
    "false": ("the word false", "false"),
    "float": ("digits that read as a float", "1.5e3"),
    "not-a-number": ("the word NaN", "NaN"),
    "unsafe-integer": ("an integer beyond 64 bits, as the decimal string that it must be", str(-(2**70))),
    "date": ("a date, which Json.NET would parse", "2019-03-04T05:06:07.000+01:00"),
    "microsoft-date": ("a date in .NET's old form", "/Date(1551672367000)/"),
    "prototype-name": ("the name of a member that every JavaScript object has", "constructor"),
    "padded": ("mixed case with white space around it", " \tMixed Case\n"),
    "ascii": ("every printable ASCII character", _run(0x20, 0x7E)),
    "controls": ("every control character", f"a{_run(0, 0x1F)}{_run(0x7F, 0x9F)}"),
    "latin": ("all of Latin-1, and letters whose case folding is special", f"a{_run(0xA0, 0xFF)}\u0130\u0131\u212a"),
    "punctuation": ("Unicode's spaces, separators and direction marks", f"a{_run(0x2000, 0x2064)}\u3000\ufeff"),
    "encoding-edges": (
        "the first and last character of each length in UTF-8",
        "a\x7f\x80\u07ff\u0800\ud7ff\ue000\ufffd\U00010000\U0010fffd",
    ),
    "scripts": ("several scripts, combining marks and joined emoji", "Ωж שלום 日本 \u1112\u1161 e\u0301 👩\u200d💻 🇪🇺"),
    "address": ("a URI with escapes and an at sign", "did:web:example.com%3A8443/a+b?c=d&e#f@g"),
    "comments": ("what a lax parser would strip as comments and commas", "a // b /* c */ # d ,] ,} : ,"),
    "brackets": ("more open brackets than any limit on depth", "[{" * 150),
    "templates": ("what formatting and replacing would expand", "$& $1 \\1 %s %d {0} ${a} &amp; %41"),
    "backslashes": ("backslashes before a quote and at the end", 'a\\"b\\\\"c\\n\\'),
    "members": ("the text of members that the id leaves out", '{"a":1,"capsule_id":"b","signature":"c","key_id":"d"}'),
    "long": ("5,000 characters", "0123456789" * 499 + "abcdefghi\u00e9"),
}

# RFC 3339, in UTC.
TIMES: dict[str, str] = {
    "first-year": "0001-01-01T00:00:00Z",
    "before-1970": "1969-12-31T23:59:59Z",
    "unix-zero": "1970-01-01T00:00:00Z",
    "leap-century": "2000-02-29T12:00:00Z",
    "leap-second": "2016-12-31T23:59:60Z",
    "beyond-32-bits": "2106-02-08T00:00:00Z",
    "beyond-64-bit-nanoseconds": "2600-08-31T20:40:50Z",
    "last-year": "9999-12-31T23:59:59Z",
    "clocks-go-forward": "2019-03-31T02:30:00Z",
    "eights-and-nines": "2019-09-08T08:09:08Z",
    "zero-fraction": "2019-04-30T10:20:30.000Z",
    **{
        f"fraction-of-{digits}": f"2018-{digits:02}-28T19:59:59.{'9' * digits}Z" for digits in (1, 2, 4, 5, 6, 7, 8, 12)
    },
}
# Lawful in every time but `timestamp`.
ZONED_TIMES: dict[str, str] = {
    "plus-zero": "2019-05-31T10:00:00+00:00",
    "minus-zero": "2019-05-31T10:00:00-00:00",
    "west": "2019-07-31T23:30:00.5-12:00",
    "far-east": "2019-01-01T00:15:00+14:00",
    "quarter-hour": "2019-10-31T10:00:00.123456+05:45",
}
# Not RFC 3339, though some common parser or pattern takes each.
MALFORMED_TIMES: dict[str, str] = {
    "trailing-newline": "2019-05-06T07:08:09Z\n",
    "leading-space": " 2019-05-06T07:08:09Z",
    "trailing-space": "2019-05-06T07:08:09Z ",
    "unicode-digit": "201\u0669-05-06T07:08:09Z",
    "unicode-fraction": "2019-05-06T07:08:09.\uff15Z",
    "short-month": "2019-5-06T07:08:09Z",
    "short-hour": "2019-05-06T7:08:09Z",
    "short-year": "19-05-06T07:08:09Z",
    "long-year": "12019-05-06T07:08:09Z",
    "signed-year": "+002019-05-06T07:08:09Z",
    "slashes": "2019/05/06T07:08:09Z",
    "other-separator": "2019-05-06_07:08:09Z",
    "week-date": "2019-W19-1T07:08:09Z",
    "comma-fraction": "2019-05-06T07:08:09,5Z",
    "colon-fraction": "2019-05-06T07:08:09:500Z",
    "empty-fraction": "2019-05-06T07:08:09.Z",
    "fraction-without-zone": "2019-05-06T07:08:09.500",
    "offset-without-colon": "2019-05-06T07:08:09+0200",
    "offset-in-hours": "2019-05-06T07:08:09+02",
    "offset-with-seconds": "2019-05-06T07:08:09+02:00:00",
    "two-zones": "2019-05-06T07:08:09+00:00Z",
    "zone-name": "2019-05-06T07:08:09Z[UTC]",
    "unix-seconds": "1557126489",
}
