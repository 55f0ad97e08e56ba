"""Generated inputs, judged as the vectors are. Only a breach of a must counts.

A draw from Hypothesis costs several times what a case does. So each strategy draws a few values and sweeps them over
the places they could go, which gives a batch of vectors.
"""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector

Batch = Iterator[Vector]

NAME = "fuzz/generated"
