import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.erdtman.jcs.JsonCanonicalizer;

/**
 * Writes a Capsule for each span. It reads nothing of a span but its ids, its end and its status, and whether it is a
 * tool call, so no content or identity has a way in.
 */
final class CapsuleExporter implements SpanExporter {
  private final Writer ledger;
  private final String operator;
  private final String developer;
  // Pipelines deliver a batch again when its answer is lost.
  private final Set<String> sealed = new HashSet<>();

  CapsuleExporter(Writer ledger, String operator, String developer) {
    this.ledger = ledger;
    this.operator = operator;
    this.developer = developer;
  }

  @Override
  public CompletableResultCode export(Collection<SpanData> spans) {
    try {
      for (SpanData span : spans) {
        ObjectNode capsule = bodyOf(span);
        String id = digest(new JsonCanonicalizer(capsule.toString()).getEncodedString());
        if (sealed.add(id)) {
          ledger.write(capsule.put("capsule_id", id) + "\n");
        }
      }
      ledger.flush();
      return CompletableResultCode.ofSuccess();
    } catch (IOException | NoSuchAlgorithmException error) {
      return CompletableResultCode.ofExceptionalFailure(error);
    }
  }

  @Override
  public CompletableResultCode flush() {
    return CompletableResultCode.ofSuccess();
  }

  @Override
  public CompletableResultCode shutdown() {
    return CompletableResultCode.ofSuccess();
  }

  private ObjectNode bodyOf(SpanData span) throws NoSuchAlgorithmException {
    boolean isToolCall = span.getAttributes().get(AttributeKey.stringKey("gen_ai.tool.name")) != null;
    ObjectNode body = JsonNodeFactory.instance.objectNode()
        .put("spec_version", "draft-mih-scitt-agent-action-capsule-05")
        .put("format_version", "4")
        .put("canonicalization_id", "jcs")
        .put("action_id", digest(span.getTraceId() + span.getSpanId()))
        .put("action_type", "fyi")
        .put("operator", operator)
        .put("developer", developer)
        .put("timestamp", Instant.EPOCH.plusNanos(span.getEndEpochNanos()).toString());
    body.putObject("assurance")
        .put("attestation_mode", "self_attested")
        .put("effect_mode", isToolCall ? "dispatched_unconfirmed" : "not_applicable")
        .put("ledger_mode", "standalone");
    // Ids are keys into logs that may hold user data, so they are digested.
    body.putObject("org.agentactioncapsule.otel")
        .put("trace_id", digest(span.getTraceId()))
        .put("span_id", digest(span.getSpanId()));
    if (isToolCall) {
      body.putObject("effect")
          .put("type", "com.example.tool_call")
          .put("status", span.getStatus().getStatusCode() == StatusCode.ERROR ? "failed" : "dispatched")
          .put("effect_attestation", "runtime_claimed");
    }
    return body;
  }

  private static String digest(String text) throws NoSuchAlgorithmException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
  }
}
