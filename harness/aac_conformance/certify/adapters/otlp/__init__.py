"""The driver for a pipeline behind an OTLP/HTTP endpoint."""
