import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.common.Value;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.propagation.internal.W3CTraceContextEncoding;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanLimits;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import io.opentelemetry.sdk.trace.samplers.SamplingResult;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Plays the suite's spans through the Java SDK into CapsuleExporter. */
public final class Adapter {
  private static final ObjectMapper JSON = new ObjectMapper();
  // What the SDK, or this adapter, would drop or change. The suite skips those vectors, and the claim names them.
  private static final List<String> CANNOT_SEND = List.of(
      "unsampled_spans", "other_trace_flags", "missing_trace_flags", "malformed_ids", "untidy_tracestate",
      "message_without_error", "empty_attribute_names", "backfill", "baggage", "scope_attributes",
      "integers_beyond_64_bits", "non_finite_numbers", "bytes", "lone_surrogates",
      "random_trace_flag");
  private static final SpanLimits NO_LIMITS = SpanLimits.builder()
      .setMaxNumberOfAttributes(Integer.MAX_VALUE)
      .setMaxNumberOfEvents(Integer.MAX_VALUE)
      .setMaxNumberOfLinks(Integer.MAX_VALUE)
      .build();

  public static void main(String[] args) throws IOException {
    var requests = JSON.readerFor(JsonNode.class).<JsonNode>readValues(System.in);
    while (requests.hasNext()) {
      JsonNode request = requests.next();
      Map<String, Object> reply = new HashMap<>(request.get("op").asText().equals("export")
          ? Map.of("capsules", export(request))
          : Map.of("protocol", 1, "name", "java-exporter", "version", "1.0", "ops", List.of("export"), "cannot_send", CANNOT_SEND));
      reply.put("id", request.get("id"));
      System.out.write(JSON.writeValueAsBytes(reply));
      System.out.println();
    }
  }

  private static List<String> export(JsonNode request) {
    var ledger = new StringWriter();
    var exporter = new CapsuleExporter(ledger, request.get("operator").asText(), request.get("developer").asText());
    // No BatchSpanProcessor: its queue would drop part of a burst, and flushes in quick succession can miss spans.
    for (JsonNode batch : request.get("batches")) {
      exporter.export(batch.get("spans").valueStream().map(Adapter::play).toList());
    }
    exporter.close();
    return ledger.toString().lines().toList();
  }

  private static SpanData play(JsonNode span) {
    SdkTracerProvider provider = SdkTracerProvider.builder()
        // With no processor at all, the SDK records nothing.
        .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
        .setSampler(new GivenTraceState(span.path("tracestate").asText()))
        .setIdGenerator(new GivenIds(span.get("trace_id").asText(), span.get("span_id").asText()))
        .setSpanLimits(NO_LIMITS)
        .setResource(Resource.create(attributesOf(span.get("resource"))))
        .build();
    Span live = provider.get("adapter").spanBuilder(span.get("name").asText())
        .setParent(Context.root().with(Span.wrap(contextOf(span, "parent_span_id"))))
        .setAllAttributes(attributesOf(span.get("attributes")))
        .setStartTimestamp(Instant.parse(span.get("start_time").asText()))
        .startSpan();
    span.path("events").forEach(event -> live.addEvent(event.get("name").asText(), attributesOf(event.get("attributes"))));
    span.path("links").forEach(link -> live.addLink(contextOf(link, "span_id"), attributesOf(link.get("attributes"))));
    live.setStatus(StatusCode.valueOf(span.at("/status/code").asText("UNSET")), span.at("/status/message").asText());
    live.end(Instant.parse(span.get("end_time").asText()));
    return ((ReadableSpan) live).toSpanData();
  }

  private record GivenIds(String generateTraceId, String generateSpanId) implements IdGenerator {}

  /** Samples every span, and gives it the request's tracestate. */
  private record GivenTraceState(String header) implements Sampler, SamplingResult {
    public SamplingResult shouldSample(
        Context parent, String traceId, String name, SpanKind kind, Attributes attributes, List<LinkData> links) {
      return this;
    }

    public TraceState getUpdatedTraceState(TraceState inherited) {
      return header.isEmpty() ? inherited : W3CTraceContextEncoding.decodeTraceState(header);
    }

    public SamplingDecision getDecision() {
      return SamplingDecision.RECORD_AND_SAMPLE;
    }

    public Attributes getAttributes() {
      return Attributes.empty();
    }

    public String getDescription() {
      return "adapter";
    }
  }

  private static SpanContext contextOf(JsonNode span, String idMember) {
    return SpanContext.createFromRemoteParent(
        span.get("trace_id").asText(), span.path(idMember).asText(), TraceFlags.getSampled(), TraceState.getDefault());
  }

  private static Attributes attributesOf(JsonNode values) {
    AttributesBuilder attributes = Attributes.builder();
    values.forEachEntry((name, value) -> attributes.put(AttributeKey.valueKey(name), valueOf(value)));
    return attributes.build();
  }

  private static Value<?> valueOf(JsonNode value) {
    return switch (value.getNodeType()) {
      case STRING -> Value.of(value.asText());
      case BOOLEAN -> Value.of(value.asBoolean());
      case NUMBER -> value.isIntegralNumber() ? Value.of(value.asLong()) : Value.of(value.asDouble());
      case ARRAY -> Value.of(value.valueStream().<Value<?>>map(Adapter::valueOf).toList());
      case OBJECT -> Value.of(
          value.propertyStream().collect(Collectors.<Map.Entry<String, JsonNode>, String, Value<?>>toMap(
              Map.Entry::getKey, member -> valueOf(member.getValue()))));
      default -> Value.empty();
    };
  }
}
