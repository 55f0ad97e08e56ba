"""OTLP as a pipeline receives it: spans in JSON or protobuf, and an HTTP endpoint to post them to."""
