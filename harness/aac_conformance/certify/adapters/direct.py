"""Sessions with subjects that speak the protocol themselves: programs, Python objects and the built-in adapters."""

from aac_conformance.certify.adapters import host
from aac_conformance.certify.adapters.builtin import BUILT_IN, import_spec
from aac_conformance.certify.adapters.launch import launch_command, launch_host
from aac_conformance.certify.adapters.session import ObjectSession, Session
from aac_conformance.certify.adapters.supervisor import ProcessSession
from aac_conformance.certify.adapters.target import Target


def open_program(target: Target, timeout: float) -> Session:
    return ProcessSession(launch_command(target), target.base, timeout)


def open_object(target: Target, timeout: float) -> Session:
    spec = import_spec(target.subject)
    # Our own code needs no guarding against, and a second interpreter would double a short run.
    if spec == BUILT_IN["reference"] and "python" not in target.settings:
        return ObjectSession(host.load(spec), target.base)
    return ProcessSession(launch_host(target, spec), target.base, timeout)
