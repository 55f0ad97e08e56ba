"""Keeps an export's private values out of the gate's output, where they could come in as names, ids or versions."""

from functools import lru_cache

from aac_conformance.privacy.safe_names import is_safe_label, safe_name

WITHHELD = "(withheld)"


class Labels:
    def __init__(self, telltales: set[str]) -> None:
        """`telltales` are those of every personal value and secret in the export."""
        self._telltales = telltales
        self.shown = lru_cache(maxsize=4096)(self._shown)

    def attribute(self, name: str) -> str:
        return safe_name(name, self._telltales)

    def _shown(self, label: str) -> str:
        """A task id, tool name, model or version as output may show it."""
        return label if not label or is_safe_label(label, self._telltales) else WITHHELD
