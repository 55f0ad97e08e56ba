"""Finds an export's values in real Capsules, in time and memory that suit millions of each.

Each string of a Capsule gives `anchors`, and each value of the export gives `probes`. Both are 64-bit fingerprints
of runs of words or of digests, and a value is found where a probe equals an anchor. Only the anchors are kept.
"""
