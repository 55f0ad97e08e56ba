"""Choosing a few combinations of independent features, and writing one Capsule in several ways."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from allpairspy import AllPairs

from authoring.kit.capsules import Body, Sealed, text_of

Features = Mapping[str, Sequence[str]]  # The options of each.
Choice = dict[str, str]  # One option of each feature.


def every_pair(features: Features) -> Iterator[Choice]:
    """Any two options of different features are together in some choice."""
    choices = [dict(zip(features, row, strict=True)) for row in AllPairs([*map(list, features.values())])]
    yield from choices
    # allpairspy is greedy, and can stop before the last few pairs.
    for first in features:
        for second in features:
            for pair in ({first: one, second: other} for one in features[first] for other in features[second]):
                if first < second and not any(pair.items() <= choice.items() for choice in choices):
                    choices.append(choices[len(choices) // 2] | pair)
                    yield choices[-1]


def every_option(features: Features, label: str) -> Iterator[Choice]:
    """Each option is in some choice. Another label puts other options together."""
    random = Random(label)
    # Of Random's methods, only random() is promised to give the same numbers in every Python.
    shuffled = {name: sorted(options, key=lambda _: random.random()) for name, options in features.items()}
    for row in range(max(map(len, shuffled.values()))):
        yield {name: options[row % len(options)] for name, options in shuffled.items()}


def described_choice(choice: Choice) -> str:
    return ", ".join(f"{name}: {option}" for name, option in choice.items() if option != "none")


def spelled(capsule: Sealed, spelling: str) -> Sealed:
    return capsule._replace(text=SPELLINGS[spelling](json.loads(capsule.text)))


def _reversed(capsule: Body) -> str:
    return text_of(json.loads(text_of(capsule), object_pairs_hook=lambda members: dict(reversed(members))))


def _with_escaped_names(capsule: Body) -> str:
    """capsule_id is left as it is, so that it can be cut out to give a body."""
    first_letter = r'(?<=[{,]")(?!capsule_id)[a-z](?=[^"]*":)'
    return re.sub(first_letter, lambda letter: f"\\u{ord(letter[0]):04x}", text_of(capsule))


SPELLINGS: dict[str, Callable[[Body], str]] = {
    "compact": text_of,
    "sorted": lambda capsule: json.dumps(capsule, sort_keys=True, separators=(",", ":")),
    "reversed": _reversed,
    "spaced": lambda capsule: json.dumps(capsule, indent=1, separators=(" ,", " : ")),
    "escaped": _with_escaped_names,
}
