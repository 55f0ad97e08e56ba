"""Generated inputs, judged as the vectors are. Only a breach of a must counts.

A draw from Hypothesis costs several times what a case does. So each strategy draws a few values and tries them in each
place where they could go, which gives several cases.
"""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector

Cases = Iterator[Vector]

NAME = "fuzz/generated"
