"""Taking credentials out of an adapter's free text."""

import os
import re
from collections.abc import Iterable
from typing import cast

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.privacy.credentials import credentials_in_context
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import never_enters

WITHHELD = "[withheld]"

# Letters and digits mixed, or letters whose case changes at random: no ordinary word is written so.
TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:(?=[A-Za-z]{0,64}\d)(?=\d*[A-Za-z])[A-Za-z0-9]{8,}"
    r"|(?=(?:[A-Za-z]{0,64}?[a-z][A-Z]{2}){2})[A-Za-z]{12,})"
)
_LABEL = re.compile(r"""(?<![\w.-])([\w.-]+)["']? ?[=:] ?(?:(?:Bearer|Basic) )?""")
_VALUE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|[^\s,;&]+""")
# A token may stand there in place of a user, with no password.
_LOGIN_IN_URL = re.compile(r"(?<=://)[^\s/@]+(?=@)")
_SHORTEST_SECRET = 6


class Scrubber:
    def __init__(self, secrets: Iterable[str]) -> None:
        # The adapter inherits our environment, and may print from it.
        inherited = [value for name, value in os.environ.items() if never_enters(name) is Kind.SECRET]
        known = {secret for secret in (*secrets, *inherited) if len(secret) >= _SHORTEST_SECRET}
        self._secrets = sorted(known - {WITHHELD}, key=len, reverse=True)
        self._tokens = [secret for secret in self._secrets if TOKEN.search(secret)]

    def known(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, WITHHELD)
        return text

    def holds_known_token(self, text: str) -> bool:
        return any(token in text for token in self._tokens)

    def without_known_tokens(self, text: str) -> str:
        return self.known(text) if self.holds_known_token(text) else text

    def text(self, text: str, ours: str = "") -> str:
        """Free text, less all that may be a credential. What it quotes from `ours` is none."""
        text = _LOGIN_IN_URL.sub(WITHHELD, self.known(text))
        for credential in list(credentials_in_context(text)):
            text = text.replace(credential, WITHHELD)
        text = _without_labelled_secrets(text)
        return TOKEN.sub(lambda token: token[0] if token[0] in ours else WITHHELD, text)

    def reply(self, reply: Reply, ours: str = "") -> Reply:
        """Members that the protocol does not know are left out, since nothing says what they hold."""
        public: dict[str, object] = {}
        for name, value in reply.items():
            if name in ("detail", "refused", "error") and isinstance(value, str):
                public[name] = self.text(value, ours)
            elif name in Reply.__annotations__:
                public[name] = WITHHELD if self.holds_known_token(str(value)) else value
        return cast(Reply, public)


def _without_labelled_secrets(text: str) -> str:
    """As in `password: x` and `Authorization: Bearer x`."""
    for labelled in reversed(list(_LABEL.finditer(text))):
        if never_enters(labelled[1]) is Kind.SECRET:
            text = text[: labelled.end()] + _VALUE.sub(WITHHELD, text[labelled.end() :], count=1)
    return text
