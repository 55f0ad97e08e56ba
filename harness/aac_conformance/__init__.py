"""Conformance suite for org.agentactioncapsule.otel. The library's public names are in `aac_conformance.api`."""

__version__ = "3.0.0"
