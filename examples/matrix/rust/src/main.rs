//! An adapter for the crate agent-action-capsule, through its public API.

use agent_action_capsule::verify::{decode_capsule_json, verify, verify_store, VerificationResult};
use agent_action_capsule::{canonical, envelope};
use serde_json::{json, Value};

/// Text that the crate's decoder refuses is passed on as null, which is no Capsule.
fn decoded(text: &Value) -> Value {
    decode_capsule_json(text.as_str().unwrap_or_default().as_bytes()).unwrap_or_default()
}

fn all_decoded(texts: &Value) -> Option<Vec<Value>> {
    Some(texts.as_array()?.iter().map(decoded).collect())
}

fn verified(request: &Value) -> VerificationResult {
    let capsule = decoded(&request["capsule"]);
    match all_decoded(&request["store"]) {
        // Only verify_store reports a second supersedes.
        Some(store) => verify_store(&[store, vec![capsule]].concat()).pop().unwrap(),
        None => verify(&capsule, None),
    }
}

fn answer(request: &Value) -> Value {
    match request["op"].as_str().unwrap_or_default() {
        "hello" => json!({
            "protocol": 1, "name": "agent-action-capsule (Rust)", "version": "0.9.0",
            "ops": ["verify", "verify_ledger", "verify_envelope", "digest"], "features": ["store", "findings"],
        }),
        "verify" => {
            let result = verified(request);
            let findings: Vec<_> = result.findings.iter().map(|f| json!({"check": f.check, "code": f.code})).collect();
            json!({"ok": result.ok, "capsule_id": result.capsule_id, "derived": result.assurance, "findings": findings})
        }
        "verify_ledger" => {
            let results = verify_store(&all_decoded(&request["capsules"]).unwrap_or_default());
            json!({"verdicts": results.iter().map(|result| result.ok).collect::<Vec<_>>()})
        }
        "verify_envelope" => {
            let bytes = hex::decode(request["envelope"].as_str().unwrap_or_default()).unwrap_or_default();
            let result = envelope::verify(request["capsule_id"].as_str().unwrap_or_default(), &bytes);
            json!({"ok": result.ok, "public_key": result.ok.then(|| hex::encode(result.public_key))})
        }
        "digest" => match decode_capsule_json(request["value"].as_str().unwrap_or_default().as_bytes()) {
            Ok(value) => canonical::json_digest(&value)
                .map_or_else(|refusal| json!({"refused": refusal.to_string()}), |digest| json!({"digest": digest})),
            Err(refusal) => json!({"refused": refusal.to_string()}),
        },
        op => json!({"error": format!("no op {op}")}),
    }
}

fn main() {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let mut reply = answer(&request);
        reply["id"] = request["id"].clone();
        println!("{reply}");
    }
}
