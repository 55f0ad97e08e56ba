"""The ways of reaching an implementation."""

from aac_conformance.adapters import DEFAULT_TIMEOUT, host
from aac_conformance.adapters.session import ObjectSession, Session
from aac_conformance.adapters.supervisor import ProcessSession
from aac_conformance.adapters.target import BUILT_IN, Target


def open_session(target: Target, timeout: float = DEFAULT_TIMEOUT) -> Session:
    # Our own code needs no guarding against, and a second interpreter would double a short run.
    if target.is_reference:
        return ObjectSession(host.load(BUILT_IN["reference"]), target.base)
    return ProcessSession(target, timeout)
