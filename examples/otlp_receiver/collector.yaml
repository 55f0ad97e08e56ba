# An OpenTelemetry Collector in front of receiver.py:  otelcol --config collector.yaml
receivers:
  otlp:
    protocols:
      http:
        endpoint: 127.0.0.1:4318

processors:
  batch: {}

exporters:
  otlp_http:
    endpoint: http://127.0.0.1:4319
    # The receiver seals a whole batch before it answers.
    timeout: 120s

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      processors: [batch]
      exporters: [otlp_http]
