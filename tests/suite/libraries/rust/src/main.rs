//! Runs the Rust library that the argument names on each line of input. ../../adapter.py describes the lines.

use coset::{iana, Algorithm, ContentType, CoseSign1, TaggedCborSerializable};
use ed25519_dalek::{Signature, Verifier, VerifyingKey};

fn run(library: &str, input: &[u8]) -> Option<Vec<u8>> {
    let parsed = || serde_json::from_slice::<serde_json::Value>(input).ok();
    match library {
        "serde_json" => serde_json::to_vec(&parsed()?).ok(),
        "serde_jcs" => serde_jcs::to_vec(&parsed()?).ok(),
        "serde_json_canonicalizer" => serde_json_canonicalizer::to_vec(&parsed()?).ok(),
        "coset" => verify_envelope(&input[..32], &input[32..]),
        _ => panic!("no library {library}"),
    }
}

fn verify_envelope(capsule_id: &[u8], envelope: &[u8]) -> Option<Vec<u8>> {
    let message = CoseSign1::from_tagged_slice(envelope).ok()?;
    let expected = coset::Header {
        alg: Some(Algorithm::Assigned(iana::Algorithm::EdDSA)),
        content_type: Some(ContentType::Text("application/agent-action-capsule-id".into())),
        key_id: message.protected.header.key_id.clone(),
        ..Default::default()
    };
    if message.protected.header != expected || !message.unprotected.is_empty() || message.payload.as_ref()? != capsule_id {
        return None;
    }
    let key = VerifyingKey::try_from(&expected.key_id[..]).ok()?;
    message.verify_signature(b"", |signature, signed| key.verify(signed, &Signature::from_slice(signature)?)).ok()?;
    Some(expected.key_id)
}

fn main() {
    let library = std::env::args().nth(1).expect("a library's name");
    for line in std::io::stdin().lines() {
        let output = run(&library, &hex::decode(line.unwrap()).unwrap());
        println!("{}", output.map_or("refused".into(), hex::encode));
    }
}
