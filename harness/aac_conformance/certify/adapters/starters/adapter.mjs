// Connects your implementation to aac-conformance:  aac-conformance run --cmd 'node adapter.mjs'
//
// Each op takes a request and returns a reply; docs/protocol.md in the suite lists their members.
// Stdout is the protocol's, so log with console.error. A throw counts as an error, never as a rejection.
import { createInterface } from "node:readline";

const ops = {
  hello: () => ({
    protocol: 1,
    name: "my-implementation",
    version: "0.1.0",
    base: "05", // The revision of the base draft that you follow: "05" or "06".
    // Only what you list is tested. Ops: verify, verify_block, verify_ledger, verify_envelope, seal, digest,
    // produce, export.
    ops: ["verify"],
    // Features: otel, store, findings, backfill, assessed_only, pairwise_subjects.
    features: [],
    // JSON.parse rounds these, so the suite must not send them. docs/protocol.md lists what else you may declare.
    cannot_send: ["integers_beyond_53_bits"],
  }),

  verify({ capsule, store }) {
    // Give capsule, which is JSON text, and store to your verifier. Then:
    // return { ok: true, capsule_id: recomputedId, otel: "accepted" };
    throw new Error("call your verifier in ops.verify");
  },

  verify_block({ capsule }) {
    // Judge only the block in capsule. Then: return { otel: "accepted" }, or "refused" or "absent".
    throw new Error("call your block checker in ops.verify_block");
  },

  verify_envelope({ capsule_id, envelope }) {
    // Check Buffer.from(envelope, "hex") against capsule_id. Then: return { ok: true, public_key: keyInHex };
    throw new Error("call your envelope verifier in ops.verify_envelope");
  },

  seal({ body }) {
    // Give body its id. Then: return { capsule: text }, or { refused: reason }.
    throw new Error("call your sealer in ops.seal");
  },

  produce({ span, policy, operator, developer, backfill }) {
    // Make a Capsule of span under policy. Reply as seal does.
    throw new Error("call your producer in ops.produce");
  },

  export({ batches, policy, operator, developer }) {
    // Deliver batches to a new pipeline, and shut it down. Then: return { capsules: textsInItsLedger };
    throw new Error("call your pipeline in ops.export");
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = await ops[request.op](request);
  } catch (error) {
    reply = { error: String(error) };
  }
  console.log(JSON.stringify({ id: request.id, ...reply }));
}
