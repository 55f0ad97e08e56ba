package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/gowebpki/jcs"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

type object = map[string]any

// CapsuleExporter writes a Capsule for each span. It reads nothing of a span but its ids, its end and its status,
// and whether it is a tool call, so no content or identity has a way in.
type CapsuleExporter struct {
	Ledger              io.Writer
	Operator, Developer string
	sealed              map[string]bool // Pipelines deliver a batch again when its answer is lost.
}

func (e *CapsuleExporter) ExportSpans(_ context.Context, spans []sdktrace.ReadOnlySpan) error {
	for _, span := range spans {
		capsule := e.bodyOf(span)
		id := digest(canonical(capsule))
		if e.sealed[id] {
			continue
		}
		capsule["capsule_id"] = id
		if _, err := fmt.Fprintln(e.Ledger, canonical(capsule)); err != nil {
			return err
		}
		if e.sealed == nil {
			e.sealed = map[string]bool{}
		}
		e.sealed[id] = true
	}
	return nil
}

func (e *CapsuleExporter) Shutdown(context.Context) error { return nil }

func (e *CapsuleExporter) bodyOf(span sdktrace.ReadOnlySpan) object {
	traceID, spanID := span.SpanContext().TraceID().String(), span.SpanContext().SpanID().String()
	assurance := object{"attestation_mode": "self_attested", "effect_mode": "not_applicable", "ledger_mode": "standalone"}
	body := object{
		"spec_version":        "draft-mih-scitt-agent-action-capsule-05",
		"format_version":      "4",
		"canonicalization_id": "jcs",
		"action_id":           digest(traceID + spanID),
		"action_type":         "fyi",
		"operator":            e.Operator,
		"developer":           e.Developer,
		"timestamp":           span.EndTime().UTC().Format(time.RFC3339Nano),
		"assurance":           assurance,
		// Ids are keys into logs that may hold user data, so they are digested.
		"org.agentactioncapsule.otel": object{"trace_id": digest(traceID), "span_id": digest(spanID)},
	}
	if attributes := attribute.NewSet(span.Attributes()...); attributes.HasValue("gen_ai.tool.name") {
		status := "dispatched"
		if span.Status().Code == codes.Error {
			status = "failed"
		}
		body["effect"] = object{"type": "com.example.tool_call", "status": status, "effect_attestation": "runtime_claimed"}
		assurance["effect_mode"] = "dispatched_unconfirmed"
	}
	return body
}

func canonical(value object) string {
	return string(must(jcs.Transform(must(json.Marshal(value)))))
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
