"""Conformance suite for org.agentactioncapsule.otel. The library's public names are in `aac_conformance.api`."""

__version__ = "2.0.0"
