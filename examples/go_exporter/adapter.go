// With no argument this is an adapter, which plays the suite's spans through the Go SDK into CapsuleExporter.
// With a ledger's path and an OTLP URL it is a small traced application.
package main

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// What the SDK, or this adapter, would drop or change. The suite skips those vectors, and the claim names them.
var cannotSend = []string{
	"unsampled_spans", "other_trace_flags", "missing_trace_flags", "malformed_ids", "untidy_tracestate",
	"message_without_error", "empty_attribute_names", "backfill", "baggage", "scope_attributes",
	"integers_beyond_64_bits", "non_finite_numbers", "bytes", "lone_surrogates",
	"random_trace_flag",
}

type request struct {
	ID                      int64
	Op, Operator, Developer string
	Batches                 []struct{ Spans []span }
}

type span struct {
	Name, Tracestate     string
	TraceID              string    `json:"trace_id"`
	SpanID               string    `json:"span_id"`
	ParentSpanID         string    `json:"parent_span_id"`
	Start                time.Time `json:"start_time"`
	End                  time.Time `json:"end_time"`
	Attributes, Resource object
	Status               struct{ Code, Message string }
	Events, Links        []span
}

func main() {
	if len(os.Args) == 3 {
		demo(os.Args[1], os.Args[2])
		return
	}
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.UseNumber() // A float64 would round large integers.
	for requests.More() {
		var r request
		must(0, requests.Decode(&r))
		reply := object{"protocol": 1, "name": "go-exporter", "version": "1.0", "ops": []string{"export"}, "cannot_send": cannotSend}
		if r.Op == "export" {
			reply = object{"capsules": export(r)}
		}
		reply["id"] = r.ID
		must(0, replies.Encode(reply))
	}
}

func export(r request) []string {
	var ledger strings.Builder
	exporter := &CapsuleExporter{Ledger: &ledger, Operator: r.Operator, Developer: r.Developer}
	processor := sdktrace.NewBatchSpanProcessor(exporter, sdktrace.WithBlocking())
	for _, batch := range r.Batches {
		for _, s := range batch.Spans {
			play(s, processor)
		}
		must(0, processor.ForceFlush(context.Background()))
	}
	must(0, processor.Shutdown(context.Background()))
	return slices.AppendSeq([]string{}, strings.Lines(ledger.String()))
}

func play(s span, processor sdktrace.SpanProcessor) {
	noLimits := sdktrace.NewSpanLimits()
	noLimits.AttributeCountLimit, noLimits.EventCountLimit, noLimits.LinkCountLimit = -1, -1, -1
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithSpanProcessor(processor),
		sdktrace.WithIDGenerator(s),
		sdktrace.WithRawSpanLimits(noLimits),
		sdktrace.WithResource(resource.NewSchemaless(attributesOf(s.Resource)...)),
	)
	parent := trace.ContextWithRemoteSpanContext(context.Background(), s.context(s.ParentSpanID))
	_, live := provider.Tracer("adapter").Start(parent, s.Name, trace.WithTimestamp(s.Start))
	live.SetAttributes(attributesOf(s.Attributes)...)
	for _, event := range s.Events {
		live.AddEvent(event.Name, trace.WithAttributes(attributesOf(event.Attributes)...))
	}
	for _, link := range s.Links {
		live.AddLink(trace.Link{SpanContext: link.context(link.SpanID), Attributes: attributesOf(link.Attributes)})
	}
	live.SetStatus(map[string]codes.Code{"OK": codes.Ok, "ERROR": codes.Error}[s.Status.Code], s.Status.Message)
	live.End(trace.WithTimestamp(s.End))
}

// A span is its own id generator.
func (s span) NewIDs(context.Context) (trace.TraceID, trace.SpanID) {
	return s.context(s.SpanID).TraceID(), s.context(s.SpanID).SpanID()
}

func (s span) NewSpanID(context.Context, trace.TraceID) trace.SpanID {
	return s.context(s.SpanID).SpanID()
}

func (s span) context(spanID string) trace.SpanContext {
	config := trace.SpanContextConfig{TraceID: must(trace.TraceIDFromHex(s.TraceID)), TraceFlags: trace.FlagsSampled}
	config.SpanID, _ = trace.SpanIDFromHex(spanID) // A root span has no parent.
	config.TraceState = must(trace.ParseTraceState(s.Tracestate))
	return trace.NewSpanContext(config)
}

func attributesOf(values object) (attributes []attribute.KeyValue) {
	for name, value := range values {
		attributes = append(attributes, attribute.KeyValue{Key: attribute.Key(name), Value: valueOf(value)})
	}
	return attributes
}

func valueOf(value any) attribute.Value {
	switch value := value.(type) {
	case string:
		return attribute.StringValue(value)
	case bool:
		return attribute.BoolValue(value)
	case json.Number:
		if integer, err := value.Int64(); err == nil {
			return attribute.Int64Value(integer)
		}
		return attribute.Float64Value(must(value.Float64()))
	case []any:
		items := make([]attribute.Value, len(value))
		for index, item := range value {
			items[index] = valueOf(item)
		}
		return attribute.SliceValue(items...)
	case object:
		return attribute.MapValue(attributesOf(value)...)
	}
	return attribute.Value{}
}
