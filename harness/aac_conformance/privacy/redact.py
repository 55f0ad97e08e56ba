"""Moved to safe_names and vocabulary."""

from aac_conformance.privacy.safe_names import HIDDEN, MAX_NAME_LENGTH, safe_name, safe_path
from aac_conformance.privacy.vocabulary import known_words

__all__ = ["HIDDEN", "MAX_NAME_LENGTH", "known_words", "safe_name", "safe_path"]
