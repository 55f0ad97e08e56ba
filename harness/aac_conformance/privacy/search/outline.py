"""What the side of the export needs to know of the ledger."""

from dataclasses import dataclass, field

from aac_conformance.privacy.search.words import Tag


@dataclass
class Outline:
    """What sorts of anchor a ledger has. Probes that could match none of them are never made."""

    run_lengths: set[int] = field(default_factory=set)
    part_lengths: set[int] = field(default_factory=set)  # Of what could be the start or end of a longer value.
    window_lengths: set[int] = field(default_factory=set)  # Of what could be from its middle.
    # The tag and the number of words of each phrase, by its first word.
    phrases: dict[str, set[tuple[Tag, int]]] = field(default_factory=dict)
    digest_widths: set[int] = field(default_factory=set)
    has_expected_digest_in_block: bool = False  # Where the draft puts a SHA-256, other than in the ids.
    has_other_digest_in_block: bool = False
    has_structure_as_text: bool = False
    has_free_member: bool = False

    @property
    def has_digest_in_block(self) -> bool:
        return self.has_expected_digest_in_block or self.has_other_digest_in_block

    def update(self, other: "Outline") -> None:
        self.run_lengths |= other.run_lengths
        self.part_lengths |= other.part_lengths
        self.window_lengths |= other.window_lengths
        for first_word, shapes in other.phrases.items():
            self.phrases.setdefault(first_word, set()).update(shapes)
        self.has_structure_as_text |= other.has_structure_as_text
        self.has_free_member |= other.has_free_member
        self.digest_widths |= other.digest_widths
        self.has_expected_digest_in_block |= other.has_expected_digest_in_block
        self.has_other_digest_in_block |= other.has_other_digest_in_block
