//! Connects your implementation to aac-conformance:
//!     aac-conformance run --cmd 'cargo run --quiet --manifest-path aac-adapter/Cargo.toml' --timeout 60
//! The long time-out is for the first build. A program that you built beforehand needs none.
//!
//! Each op takes a request and returns a reply; docs/protocol.md in the suite lists their members.
//! Stdout is the protocol's, so log with eprintln!. An error or a panic never counts as a rejection.

mod json;

use json::Json;
use std::io::{self, BufRead};

type Reply = Vec<(&'static str, Json)>;

fn answer(request: &Json) -> Result<Reply, String> {
    match request.get("op").as_str().unwrap_or_default() {
        "hello" => Ok(vec![
            ("protocol", Json::Number("1".into())),
            ("name", "my-implementation".into()),
            ("version", "0.1.0".into()),
            // The revision of the base draft that you follow: "05" or "06".
            ("base", "05".into()),
            // Only what you list is tested. Ops: verify, verify_block, verify_ledger, verify_envelope, seal, digest,
            // produce, export.
            ("ops", Json::Array(vec!["verify".into()])),
            // Features: otel, store, findings, backfill, assessed_only, pairwise_subjects.
            ("features", Json::Array(vec![])),
        ]),
        // Give request.get("capsule").as_str(), which is JSON text, and request.get("store") to your verifier. Then:
        // Ok(vec![("ok", Json::Bool(true)), ("capsule_id", recomputed_id.as_str().into()), ("otel", "accepted".into())])
        "verify" => Err("call your verifier in answer".into()),
        // Judge only the block in "capsule". Then: Ok(vec![("otel", "accepted".into())]), or "refused" or "absent"
        "verify_block" => Err("call your block checker in answer".into()),
        // Check the hex in "envelope" against "capsule_id". Reply with "ok" and "public_key", in hex.
        "verify_envelope" => Err("call your envelope verifier in answer".into()),
        // Give "body" its id. Reply with "capsule", its text, or with "refused", a reason.
        "seal" => Err("call your sealer in answer".into()),
        // Make a Capsule of "span" under "policy". Reply as seal does.
        "produce" => Err("call your producer in answer".into()),
        // Deliver "batches" to a new pipeline, and shut it down. Reply with "capsules", the texts in its ledger.
        "export" => Err("call your pipeline in answer".into()),
        op => Err(format!("unknown op {op}")),
    }
}

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let request = Json::parse(&line?).expect("each line is a JSON request");
        let mut reply = answer(&request).unwrap_or_else(|error| vec![("error", error.as_str().into())]);
        reply.push(("id", request.get("id").clone()));
        println!("{}", Json::Object(reply.into_iter().map(|(name, value)| (name.into(), value)).collect()));
    }
    Ok(())
}
