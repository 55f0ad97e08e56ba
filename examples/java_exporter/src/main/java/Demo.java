import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.exporter.logging.otlp.OtlpJsonLoggingSpanExporter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Traces one agent run to a ledger, to the log on stderr, and to an OTLP/HTTP endpoint: java Demo LEDGER URL. */
public final class Demo {
  private static final String OPERATION = "gen_ai.operation.name";

  public static void main(String[] args) throws IOException {
    var capsules = new CapsuleExporter(Files.newBufferedWriter(Path.of(args[0])), "example-org", "refund-agent@1.4.2");
    try (SdkTracerProvider provider = SdkTracerProvider.builder()
        .addSpanProcessor(BatchSpanProcessor.builder(capsules).build())
        .addSpanProcessor(BatchSpanProcessor.builder(OtlpJsonLoggingSpanExporter.create()).build())
        .addSpanProcessor(BatchSpanProcessor.builder(OtlpHttpSpanExporter.builder().setEndpoint(args[1]).build()).build())
        .build()) {
      Tracer tracer = provider.get("refund-agent");
      Span run = tracer.spanBuilder("invoke_agent refunds").setAttribute(OPERATION, "invoke_agent").startSpan();
      try (Scope inRun = run.makeCurrent()) {
        tracer.spanBuilder("chat small-model").setAttribute(OPERATION, "chat").startSpan()
            .setAttribute("gen_ai.usage.input_tokens", 300)
            .setAttribute("gen_ai.usage.output_tokens", 30)
            .setAttribute(AttributeKey.stringArrayKey("gen_ai.response.finish_reasons"), List.of("tool_calls"))
            .end();
        tracer.spanBuilder("execute_tool issue_refund").setAttribute(OPERATION, "execute_tool").startSpan()
            .setAttribute("gen_ai.tool.name", "issue_refund")
            .addEvent("declined", Attributes.of(AttributeKey.stringKey("user.email"), "mara.lindqvist@example.com"))
            .setStatus(StatusCode.ERROR, "declined")
            .end();
      }
      run.end();
    }
  }
}
