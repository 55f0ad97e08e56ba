"""Connects your implementation to aac-conformance:  aac-conformance run --import adapter:Adapter

Each method takes a request and returns a reply; docs/protocol.md in the suite lists their members.
An exception counts as an error, never as a rejection.
"""

from typing import Any

Message = dict[str, Any]


class Adapter:
    def hello(self, request: Message) -> Message:
        return {
            "protocol": 1,
            "name": "my-implementation",
            "version": "0.1.0",
            "base": "05",  # The revision of the base draft that you follow: "05" or "06".
            # Only what you list is tested. Ops: verify, verify_block, verify_ledger, verify_envelope, seal, digest,
            # produce, export.
            "ops": ["verify"],
            # Features: otel, store, findings, backfill, assessed_only, pairwise_subjects.
            "features": [],
        }

    def verify(self, request: Message) -> Message:
        # Give request["capsule"], which is JSON text, and request.get("store") to your verifier. Then:
        # return {"ok": True, "capsule_id": recomputed_id, "otel": "accepted"}
        return {"error": "call your verifier in Adapter.verify"}

    def verify_block(self, request: Message) -> Message:
        # Judge only the block in request["capsule"]. Then: return {"otel": "accepted"}, or "refused" or "absent"
        return {"error": "call your block checker in Adapter.verify_block"}

    def verify_envelope(self, request: Message) -> Message:
        # Check bytes.fromhex(request["envelope"]) against request["capsule_id"]. Then:
        # return {"ok": True, "public_key": key.hex()}
        return {"error": "call your envelope verifier in Adapter.verify_envelope"}

    def seal(self, request: Message) -> Message:
        # Give request["body"] its id. Then: return {"capsule": text}, or {"refused": reason}
        return {"error": "call your sealer in Adapter.seal"}

    def produce(self, request: Message) -> Message:
        # Make a Capsule of request["span"] under request["policy"]. Reply as seal does.
        return {"error": "call your producer in Adapter.produce"}

    def export(self, request: Message) -> Message:
        # Deliver request["batches"] to a new pipeline, and shut it down. Then: return {"capsules": texts_in_its_ledger}
        return {"error": "call your pipeline in Adapter.export"}
