// This implementation as an exporter for the OpenTelemetry JavaScript SDK, which must be installed here:
//     aac-conformance run --exporter exporter.mjs:make

import { appendFileSync } from 'node:fs';
import { exportBatches } from './pipeline.mjs';

const ERROR = 2;
const SUCCESS = 0;

const inUtc = ([seconds, nanoseconds]) =>
  new Date(seconds * 1000).toISOString().replace('000Z', `${String(nanoseconds).padStart(9, '0')}Z`);

function asPlainSpan(span) {
  const { traceId, spanId, traceFlags, traceState } = span.spanContext();
  return {
    name: span.name,
    trace_id: traceId,
    span_id: spanId,
    parent_span_id: span.parentSpanContext?.spanId ?? span.parentSpanId,
    trace_flags: traceFlags.toString(16).padStart(2, '0'),
    tracestate: traceState?.serialize(),
    start_time: inUtc(span.startTime),
    end_time: inUtc(span.endTime),
    status: { code: span.status.code === ERROR ? 'ERROR' : 'UNSET' },
    attributes: span.attributes,
    resource: span.resource.attributes,
  };
}

export function make({ ledger, ...settings }) {
  const written = new Set();
  return {
    export(spans, done) {
      const capsules = exportBatches({ ...settings, batches: [{ spans: spans.map(asPlainSpan) }] });
      appendFileSync(ledger, capsules.filter((text) => !written.has(text)).map((text) => `${text}\n`).join(''));
      capsules.forEach((text) => written.add(text));
      done({ code: SUCCESS });
    },
    async shutdown() {},
  };
}
