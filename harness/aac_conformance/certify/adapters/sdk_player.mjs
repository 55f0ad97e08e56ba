// Plays `export` requests through the OpenTelemetry JavaScript SDK, into the exporter or processor that a factory makes:
//     node sdk_player.mjs FILE EXPORT
// Replies go to descriptor 3, so that the subject may log to stdout. The SDK is the one that FILE would import.
import { AsyncLocalStorage } from "node:async_hooks";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, parse, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const REPLIES = 3;
const AN_HOUR_MS = 3_600_000;
const CANNOT_SEND = [
  "unsampled_spans",
  "random_trace_flag",
  "other_trace_flags",
  "missing_trace_flags",
  "malformed_ids",
  "untidy_tracestate",
  "message_without_error",
  "empty_attribute_names",
  "backfill",
  "scope_attributes",
  "end_before_start",
  "integers_beyond_53_bits",
  "bytes",
  "null_values",
  "nested_maps",
  "mixed_arrays",
];
const NO_LIMITS = {
  attributeCountLimit: Infinity,
  attributeValueLengthLimit: Infinity,
  eventCountLimit: Infinity,
  linkCountLimit: Infinity,
  attributePerEventCountLimit: Infinity,
  attributePerLinkCountLimit: Infinity,
};

const [file, exportName] = [resolve(process.argv[2]), process.argv[3]];
const { factory, sdk, api, core, resources } = await load().catch((error) => {
  console.error(`cannot load ${process.argv[2]}:${exportName}: ${error}`);
  process.exit(2);
});

async function load() {
  const subject = await import(pathToFileURL(file));
  const factory = subject[exportName] ?? subject.default?.[exportName];
  if (typeof factory !== "function") throw new Error("it exports no function of that name");
  const sdkFile = findSdk();
  const require = createRequire(sdkFile);
  const [api, core, resources] = ["api", "core", "resources"].map((name) => require(`@opentelemetry/${name}`));
  return { factory, sdk: require(sdkFile), api, core, resources };
}

/** The SDK is published under several names, and pnpm shows a project only those that it asked for. */
function findSdk() {
  for (const name of ["sdk-trace-base", "sdk-trace", "sdk-trace-node", "sdk-node"]) {
    try {
      const found = createRequire(file).resolve(`@opentelemetry/${name}`);
      return name.endsWith("node") ? createRequire(found).resolve("@opentelemetry/sdk-trace-base") : found;
    } catch {
      continue;
    }
  }
  throw new Error("the OpenTelemetry SDK is not installed there; run npm install @opentelemetry/sdk-trace-base");
}

const ops = {
  async hello() {
    const declared = { name: parse(file).name, version: "", features: [], ...factory.hello };
    // A factory that cannot work ends the run here, with one message.
    const folder = mkdtempSync(join(tmpdir(), "aac-conformance-"));
    try {
      const policy = declared.features.includes("assessed_only") ? "assessed" : "cautious";
      const trial = { ledger: join(folder, "ledger"), policy, operator: "trial", developer: "trial" };
      await (await processorFor(trial, 1)).shutdown();
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
    return { ...declared, protocol: 1, ops: ["export"], cannot_send: CANNOT_SEND };
  },

  /** The suite reads the Capsules from the ledger itself. */
  async export(request) {
    const batches = request.batches.map((batch) => batch.spans);
    const processor = await processorFor(request, batches.flat().length);
    try {
      await new Application(processor, batches).run();
    } finally {
      await loggingFailure(() => processor.shutdown());
    }
    return { capsules: [] };
  },
};

async function processorFor({ ledger, policy, operator, developer }, spanCount) {
  const made = await factory({ ledger, policy, operator, developer });
  if (typeof made?.onEnd === "function") return made;
  if (typeof made?.export !== "function") {
    throw new TypeError(`the factory returned ${typeof made}, not a SpanExporter or a SpanProcessor`);
  }
  // Neither size nor time cuts a batch: each ends at a flush.
  const room = spanCount + 1;
  const limits = { maxQueueSize: room, maxExportBatchSize: room };
  const options = { ...limits, scheduledDelayMillis: AN_HOUR_MS, exportTimeoutMillis: AN_HOUR_MS };
  return sdk.BasicTracerProvider
    ? new sdk.BatchSpanProcessor(made, options)
    : new sdk.BatchSpanProcessor({ exporter: made, ...options });
}

/** An application carries on after a failed export, so the ledger decides whether anything was lost. */
async function loggingFailure(action) {
  try {
    await action();
  } catch (error) {
    console.error(error);
  }
}

/** Starts parents before their children, and ends spans in the order of the batches. */
class Application {
  #providers = new Map();
  #unstarted = new Map();
  #byIds = new Map();
  #live = new Map();
  #starting; // The id generator and the sampler answer from this span.

  constructor(processor, batches) {
    this.processor = processor;
    this.batches = batches;
    for (const span of batches.flat().reverse()) this.#unstarted.set(span.trace_id + span.span_id, span);
  }

  async run() {
    for (const span of this.batches.flat()) if (!this.#live.has(span)) this.#start(span);
    for (const batch of this.batches) {
      for (const span of batch) {
        api.context.with(this.#contextOf(span), () => this.#live.get(span).end(hrTime(span.end_time)));
      }
      // An application that flushes while it serves a request shows its exporter that request's baggage.
      await api.context.with(withBaggage(batch), () => loggingFailure(() => this.processor.forceFlush()));
    }
  }

  #start(span) {
    this.#unstarted.delete(span.trace_id + span.span_id);
    const parent = this.#unstarted.get(span.trace_id + span.parent_span_id);
    if (parent) this.#start(parent);
    this.#starting = span;
    const options = {
      kind: api.SpanKind[span.kind ?? "INTERNAL"],
      attributes: span.attributes,
      links: (span.links ?? []).map((link) => ({ context: spanContext(link), attributes: link.attributes })),
      startTime: hrTime(span.start_time),
    };
    const live = api.context.with(this.#contextOf(span), () => this.#tracerOf(span).startSpan(span.name, options));
    for (const event of span.events ?? []) live.addEvent(event.name, event.attributes, options.startTime);
    if (span.status) live.setStatus({ ...span.status, code: api.SpanStatusCode[span.status.code] });
    this.#live.set(span, live);
    this.#byIds.set(span.trace_id + span.span_id, live);
  }

  #contextOf(span) {
    if (!span.parent_span_id) return withBaggage([span]);
    const local = this.#byIds.get(span.trace_id + span.parent_span_id);
    // A span that must have no tracestate would inherit its local parent's.
    const isUsable = local && (span.tracestate || !local.spanContext().traceState);
    const parent = isUsable ? local : api.trace.wrapSpanContext(spanContext({ ...span, span_id: span.parent_span_id }));
    return api.trace.setSpan(withBaggage([span]), parent);
  }

  #tracerOf({ resource, scope }) {
    const key = JSON.stringify(resource);
    if (!this.#providers.has(key)) this.#providers.set(key, this.#providerWith(resource));
    return this.#providers.get(key).getTracer(scope?.name ?? "aac-conformance");
  }

  #providerWith(attributes) {
    const { processor } = this;
    const shouldSample = () => ({
      decision: sdk.SamplingDecision.RECORD_AND_SAMPLED,
      traceState: this.#starting.tracestate ? new core.TraceState(this.#starting.tracestate) : undefined,
    });
    return new (sdk.BasicTracerProvider ?? sdk.TracerProvider)({
      resource: resources.resourceFromAttributes?.(attributes) ?? new resources.Resource(attributes),
      mergeResourceWithDefaults: false,
      spanLimits: NO_LIMITS,
      idGenerator: { generateTraceId: () => this.#starting.trace_id, generateSpanId: () => this.#starting.span_id },
      sampler: { shouldSample },
      // The SDK copies a processor that is a plain object, and the copy would never be flushed.
      spanProcessors: [
        {
          onStart: (span, context) => processor.onStart?.(span, context),
          onEnding: (span) => processor.onEnding?.(span),
          onEnd: (span) => processor.onEnd(span),
        },
      ],
    });
  }
}

const spanContext = (span) => ({ traceId: span.trace_id, spanId: span.span_id, traceFlags: 1, isRemote: true });

function withBaggage(spans) {
  const entries = spans.flatMap((span) => Object.entries(span.baggage ?? {})).map(([name, value]) => [name, { value }]);
  return api.propagation.setBaggage(api.ROOT_CONTEXT, api.propagation.createBaggage(Object.fromEntries(entries)));
}

/** Seconds and nanoseconds, since a Date keeps only milliseconds. */
function hrTime(time) {
  const [seconds, fraction = ""] = time.replace("Z", "").split(".");
  return [Date.parse(`${seconds}Z`) / 1000, Number(fraction.padEnd(9, "0").slice(0, 9))];
}

// What sdk-node sets up in an application. Without it no context is ever active.
const contexts = new AsyncLocalStorage();
api.context.setGlobalContextManager({
  active: () => contexts.getStore() ?? api.ROOT_CONTEXT,
  with: (context, action, self, ...values) => contexts.run(context, () => action.apply(self, values)),
  bind: (context, target) =>
    typeof target === "function" ? contexts.run(context, AsyncLocalStorage.bind, target) : target,
});

for await (const line of createInterface({ input: process.stdin })) {
  // A request spells NaN and the infinities as OTLP/JSON does.
  const request = JSON.parse(line, (_, value) => (value?.doubleValue ? Number(value.doubleValue) : value));
  const reply = await ops[request.op](request).catch((error) => {
    console.error(error);
    return { error: String(error) };
  });
  writeFileSync(REPLIES, `${JSON.stringify({ ...reply, id: request.id })}\n`);
}
// A timer that the subject left behind must not keep the process alive.
process.exit(0);
