// Connects your implementation to aac-conformance:  aac-conformance run --cmd 'go run adapter.go' --timeout 60
// The long time-out is for the first build. A program that you built beforehand needs none.
//
// Each op takes a request and returns a reply; docs/protocol.md in the suite lists their members.
// Stdout is the protocol's, so log to stderr. An "error" reply never counts as a rejection.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

type request struct {
	ID        int64             `json:"id"`
	Op        string            `json:"op"`
	Capsule   string            `json:"capsule"`
	Store     []string          `json:"store"` // nil: no store. Empty: a store with nothing in it.
	CapsuleID string            `json:"capsule_id"`
	Envelope  string            `json:"envelope"`
	Body      string            `json:"body"`
	Span      map[string]any    `json:"span"`
	Batches   []batch           `json:"batches"`
	Policy    string            `json:"policy"`
	Operator  string            `json:"operator"`
	Developer string            `json:"developer"`
	Backfill  map[string]string `json:"backfill"`
}

type batch struct {
	Spans    []map[string]any  `json:"spans"`
	Backfill map[string]string `json:"backfill"`
}

type reply = map[string]any

func answer(r request) reply {
	switch r.Op {
	case "hello":
		return reply{
			"protocol": 1,
			"name":     "my-implementation",
			"version":  "0.1.0",
			"base":     "05", // The revision of the base draft that you follow: "05" or "06".
			// Only what you list is tested. Ops: verify, verify_block, verify_ledger, verify_envelope, seal, digest,
			// produce, export.
			"ops": []string{"verify"},
			// Features: otel, store, findings, backfill, assessed_only, pairwise_subjects.
			"features": []string{},
		}
	case "verify":
		// Give r.Capsule, which is JSON text, and r.Store to your verifier. Then:
		// return reply{"ok": true, "capsule_id": recomputedID, "otel": "accepted"}
		return reply{"error": "call your verifier in answer"}
	case "verify_block":
		// Judge only the block in r.Capsule. Then: return reply{"otel": "accepted"}, or "refused" or "absent"
		return reply{"error": "call your block checker in answer"}
	case "verify_envelope":
		// Check the hex in r.Envelope against r.CapsuleID. Then: return reply{"ok": true, "public_key": keyInHex}
		return reply{"error": "call your envelope verifier in answer"}
	case "seal":
		// Give r.Body its id. Then: return reply{"capsule": text}, or reply{"refused": reason}
		return reply{"error": "call your sealer in answer"}
	case "produce":
		// Make a Capsule of r.Span under r.Policy. Reply as seal does.
		return reply{"error": "call your producer in answer"}
	case "export":
		// Deliver r.Batches to a new pipeline, and shut it down. Then: return reply{"capsules": textsInItsLedger}
		return reply{"error": "call your pipeline in answer"}
	}
	return reply{"error": "unknown op " + r.Op}
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.UseNumber() // A float64 would round a span's large integers.
	for {
		var r request
		if err := requests.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		out := answer(r)
		out["id"] = r.ID
		if err := replies.Encode(out); err != nil {
			log.Fatal(err)
		}
	}
}
