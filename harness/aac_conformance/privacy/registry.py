"""The attribute names in OpenTelemetry's semantic conventions, from the package that is generated from them."""

import re
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

_PACKAGE = "opentelemetry.semconv._incubating.attributes"
_LABEL = re.compile(r"[a-z0-9.]+?\.(?:label|annotation)(?=\.)")  # The registry has k8s.pod.label for every label.


def is_registered(name: str) -> bool:
    namespace = name.partition(".")[0]
    if namespace not in _namespaces():
        return False
    label = _LABEL.match(name)
    return (label[0] if label else name) in _names_in(namespace)


@cache
def _namespaces() -> frozenset[str]:
    return frozenset(
        module.name.removesuffix("_attributes") for module in iter_modules(import_module(_PACKAGE).__path__)
    )


@cache
def _names_in(namespace: str) -> frozenset[str]:
    constants = vars(import_module(f"{_PACKAGE}.{namespace}_attributes"))
    return frozenset(value for constant, value in constants.items() if constant.isupper() and isinstance(value, str))
