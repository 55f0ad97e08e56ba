import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.profile import cose

KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))


# CBOR's lengths change form at 24, 256 and 65,536 bytes, and cbor2 reads a longer string in pieces.
@pytest.mark.parametrize("size", [0, 23, 24, 256, 65_536, 65_537, 200_000])
def test_what_is_signed_is_authenticated_whole(size):
    payload = bytes(number % 251 for number in range(size))
    signed = cose.Signer(KEY, "application/example").sign(payload)
    assert cose.authenticate(signed, "application/example") == (payload, KEY.public_key().public_bytes_raw())


@pytest.mark.parametrize(
    ("change", "content_type", "part"),
    [
        (lambda signed: signed, "application/other", "HEADER"),
        (lambda signed: signed.replace(b"payload", b"PAYLOAD"), "application/example", "SIGNATURE"),
        (lambda signed: b"\xd8\x12" + signed[1:], "application/example", "STRICT"),
        (lambda signed: signed[1:], "application/example", "FORM"),
    ],
)
def test_a_refusal_names_the_part_at_fault(change, content_type, part):
    with pytest.raises(cose.Invalid) as refusal:
        cose.authenticate(change(cose.Signer(KEY, "application/example").sign(b"payload")), content_type)
    assert refusal.value.part == part


def test_a_key_of_the_wrong_length_authenticates_nothing():
    message = cose.decode(cose.Signer(KEY, "application/example").sign(b"payload"))
    public_key = KEY.public_key().public_bytes_raw()
    assert [message.holds_under(key) for key in (public_key, public_key[:31], public_key + b"\0")] == [
        True,
        False,
        False,
    ]
