package main

import (
	"context"
	"os"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// demo traces one agent run to a ledger, to stdout, and to an OTLP/HTTP endpoint.
func demo(ledger, endpoint string) {
	ctx := context.Background()
	capsules := &CapsuleExporter{Ledger: must(os.Create(ledger)), Operator: "example-org", Developer: "refund-agent@1.4.2"}
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(capsules),
		sdktrace.WithBatcher(must(stdouttrace.New(stdouttrace.WithPrettyPrint()))),
		sdktrace.WithBatcher(must(otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint)))),
	)
	defer provider.Shutdown(ctx)
	tracer := provider.Tracer("refund-agent")
	operation := attribute.Key("gen_ai.operation.name")

	ctx, run := tracer.Start(ctx, "invoke_agent refunds", trace.WithAttributes(operation.String("invoke_agent")))
	defer run.End()

	_, chat := tracer.Start(ctx, "chat small-model", trace.WithAttributes(operation.String("chat")))
	chat.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", 300), attribute.Int("gen_ai.usage.output_tokens", 30))
	chat.SetAttributes(attribute.StringSlice("gen_ai.response.finish_reasons", []string{"tool_calls"}))
	chat.End()

	_, tool := tracer.Start(ctx, "execute_tool issue_refund", trace.WithAttributes(operation.String("execute_tool")))
	tool.SetAttributes(attribute.String("gen_ai.tool.name", "issue_refund"))
	tool.AddEvent("declined", trace.WithAttributes(attribute.String("user.email", "mara.lindqvist@example.com")))
	tool.SetStatus(codes.Error, "declined")
	tool.End()
}
