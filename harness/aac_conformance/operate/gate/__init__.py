"""A release gate on agent telemetry. It is guidance, no part of the draft, and touches no conformance claim."""
