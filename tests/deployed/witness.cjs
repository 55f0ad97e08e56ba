// Factories for --exporter that write what they see where a Capsule would go.
const { appendFileSync, writeSync } = require("node:fs");
const { context, propagation, trace } = require("@opentelemetry/api");

const baggageIn = (within) => Object.fromEntries(propagation.getBaggage(within).getAllEntries());

exports.exporter = async ({ ledger, ...settings }) => {
  let batch = 0;
  return {
    export(spans, done) {
      writeSync(1, "a logger's line on stdout\n");
      batch += 1;
      for (const span of spans) {
        const { name, kind, attributes, events, links, status, endTime } = span;
        const { traceId, spanId, traceState } = span.spanContext();
        const seen = { name, kind, attributes, events, links, status, endTime, traceId, spanId, batch, ...settings };
        Object.assign(seen, { state: traceState?.serialize(), resource: span.resource.attributes });
        Object.assign(seen, { baggage: baggageIn(context.active()), isNaN: Number.isNaN(attributes.score) });
        appendFileSync(ledger, `${JSON.stringify({ capsule_id: "", ...seen })}\n`);
      }
      // A failed export does not stop an application.
      setImmediate(done, { code: spans[0].name === "fails" ? 1 : 0 });
    },
    async shutdown() {},
  };
};

exports.processor = ({ ledger }) => ({
  lines: "",
  onStart(span, within) {
    const seen = { name: span.name, parent: trace.getSpan(within)?.name ?? null, baggage: baggageIn(within) };
    this.lines += `${JSON.stringify(seen)}\n`;
  },
  onEnd() {},
  async forceFlush() {},
  async shutdown() {
    appendFileSync(ledger, this.lines);
  },
});

exports.forgetful = () => {};
