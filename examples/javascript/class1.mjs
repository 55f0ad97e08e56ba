// Class 1 verification of the base profile. It never looks at the OpenTelemetry block, which is how the block
// cannot change the verdict. V-numbers are the readings in CONFORMANCE.md.

import { chainHolds } from './chains.mjs';
import {
  arrayOf, isBoolean, isCount, isDigest, isFilledString, isObject, isPresent, isString, isTime, isUtcTime,
  objectWith, oneOf, optional,
} from './forms.mjs';

const EFFECT_MODES_WEAKEST_FIRST = ['not_applicable', 'dispatched_unconfirmed', 'confirmed'];
const neverDispatches = oneOf(
  'blocked', 'hitl_dispatched', 'denied', 'engine_failure', 'deferred', 'needs_decision', 'expired', 'escalated',
  'resolved', 'epoch_boundary',
);

// Registry values need only be strings: an unregistered one never fails a Capsule, so check 8 has no code.

const isAssurance = objectWith({
  attestation_mode: oneOf('self_attested', 'anchored'),
  effect_mode: oneOf(...EFFECT_MODES_WEAKEST_FIRST),
  ledger_mode: oneOf('standalone', 'chained', 'anchored'),
  cross_party_rung: optional(oneOf('unilateral_fallback', 'acknowledged_receipt', 'full_bilateral')),
});

const isEffect = objectWith(
  {
    status: oneOf('planned', 'dispatched', 'confirmed', 'failed', 'reverted'),
    type: optional(isString),
    request_digest: optional(isDigest),
    external_ref: optional(isString),
    irreversibility_class: optional(isString),
    effect_attestation: optional(isString),
  },
  // The response of a confirmed effect is left to check 3.
  (effect) => effect.status === 'confirmed' || optional(isDigest)(effect.response_digest),
  (effect) => !['planned', 'dispatched'].includes(effect.status) || !isPresent(effect.response_digest),
);

// A dishonest human_disposed is "not a live check" (V13).
const isDisposition = objectWith(
  {
    decision: isString,
    approver: oneOf('human', 'policy', 'counterparty'),
    human_disposed: isBoolean,
    authority: optional(isString),
    verdict_class: optional(isString),
    reason_digest: optional(isDigest),
    expiry_policy: optional(objectWith({ ttl_seconds: isCount, on_expiry: oneOf('expired', 'escalated') })),
  },
  ({ expiry_policy, decision, verdict_class }) => !expiry_policy || [decision, verdict_class].includes('deferred'),
);

const isCrossParty = objectWith(
  {
    initiator_ref: isDigest,
    counterparty_ref: optional(isDigest),
    correlator: optional(isFilledString),
    substantive: optional(isBoolean),
  },
  (evidence) => !isPresent(evidence.counterparty_ref) || isPresent(evidence.correlator),
);

const isTypedDigest = objectWith(
  { type: isFilledString, digest_alg: isFilledString, digest: isFilledString },
  (reference) => reference.digest_alg !== 'SHA-256' || isDigest(reference.digest),
);

const isRetention = objectWith(
  { declarant: isString, retained_until: optional(isTime), not_retained_after: optional(isTime) },
  (retention) => isPresent(retention.retained_until) || isPresent(retention.not_retained_after),
);

const isLogCoordinates = objectWith({
  log_id: isString,
  leaf_index: isCount,
  inclusion_proof: (proof) => isPresent(proof) && proof !== null,
});

const isReference = objectWith(
  {
    citation_purpose: optional(isFilledString),
    retention: optional(isRetention),
    log_coordinates: optional(isLogCoordinates),
  },
  isTypedDigest,
);

const isWellStructured = objectWith(
  {
    spec_version: isString,
    capsule_id: isString,
    action_id: isString,
    action_type: oneOf('fyi', 'decide'),
    operator: isString,
    developer: isString,
    timestamp: isUtcTime,
    epoch_id: optional(isString),
    assurance: isAssurance,
    effect: optional(isEffect),
    disposition: optional(isDisposition),
    chain: optional(objectWith({ parent_capsule_id: isDigest, relation: isString })),
    cross_party: optional(isCrossParty),
    references: optional(arrayOf(isReference)),
    // What is inside a constraint record belongs to Class 2 (V22).
    constraints: optional(arrayOf(isObject)),
    self_reported_reasoning: optional(isObject),
    model_attestation: optional(objectWith({ compute_attestation: optional(isObject) })),
    provenance_mode: optional(isObject),
  },
  (capsule) => !capsule.cross_party || isPresent(capsule.assurance.cross_party_rung),
);

const BACKFILL_MEMBERS = ['source_ref', 'source_asserted_at', 'import_batch', 'imported_at', 'time_rung'];

const isContemporaneous = objectWith(
  { mode: oneOf('contemporaneous') },
  (live) => !BACKFILL_MEMBERS.some((name) => isPresent(live[name])),
);

const isBackfill = objectWith(
  {
    mode: oneOf('backfilled'),
    source_ref: isTypedDigest,
    source_asserted_at: isTime,
    import_batch: isFilledString,
    imported_at: isTime,
    time_rung: optional(oneOf('self_attested', 'witnessed')),
  },
  // Equal times are how an import would be passed off as a live record.
  (backfill) => backfill.imported_at !== backfill.source_asserted_at,
);

export function deriveEffectMode(effect) {
  if (!effect || effect.status === 'planned') return 'not_applicable';
  return effect.status === 'confirmed' && isDigest(effect.response_digest) ? 'confirmed' : 'dispatched_unconfirmed';
}

function deriveCrossPartyRung(evidence) {
  if (!evidence.counterparty_ref) return 'unilateral_fallback';
  return evidence.substantive ? 'full_bilateral' : 'acknowledged_receipt';
}

function deriveTimeRung(references) {
  const isCorroborated = references.some((reference) => reference.citation_purpose === 'corroborates_source_time');
  return isCorroborated ? 'witnessed' : 'self_attested';
}

/** What the evidence supports, whatever `assurance` claims. Nothing is anchored without a receipt. */
function derive({ effect, chain, cross_party, references = [], provenance_mode = { mode: 'contemporaneous' } }) {
  const { mode } = provenance_mode;
  return {
    attestation_mode: 'self_attested',
    effect_mode: deriveEffectMode(effect),
    ledger_mode: chain ? 'chained' : 'standalone',
    cross_party_rung: cross_party && deriveCrossPartyRung(cross_party),
    provenance_mode: ['contemporaneous', 'backfilled'].includes(mode) ? mode : undefined,
    provenance_time_rung: mode === 'backfilled' ? deriveTimeRung(references) : undefined,
  };
}

function verdictFitsEffect(verdictClass, effectMode) {
  if (neverDispatches(verdictClass)) return effectMode === 'not_applicable';
  return verdictClass !== 'errored' || effectMode === 'dispatched_unconfirmed';
}

function provenanceHolds(provenance, supportedRung) {
  if (!provenance || isContemporaneous(provenance)) return true;
  return isBackfill(provenance) && (provenance.time_rung !== 'witnessed' || supportedRung === 'witnessed');
}

/** `id` is the recomputed id. `store` comes from indexStore, if there is one. `base` is '05' or '06'. */
export function checkClass1(capsule, id, store, base) {
  // The later checks rely on the shapes that check 1 establishes.
  if (!isWellStructured(capsule)) return { failedChecks: [1] };
  const { assurance, disposition, effect } = capsule;
  const derived = derive(capsule);
  const strength = (mode) => EFFECT_MODES_WEAKEST_FIRST.indexOf(mode);
  const passed = {
    // Only -06 lets a planned effect commit to its request.
    1: base === '06' || effect?.status !== 'planned' || !isPresent(effect.request_digest),
    2: capsule.capsule_id === id,
    3: effect?.status !== 'confirmed' || isDigest(effect.response_digest),
    4: verdictFitsEffect(disposition?.verdict_class, derived.effect_mode),
    5: isPresent(effect?.effect_attestation) === (derived.effect_mode !== 'not_applicable'),
    6: chainHolds(capsule, store, base),
    // Overclaims of the other modes are informational, and show in `derived` (V13).
    7: strength(assurance.effect_mode) <= strength(derived.effect_mode),
    9: provenanceHolds(capsule.provenance_mode, derived.provenance_time_rung),
  };
  return { failedChecks: Object.keys(passed).filter((check) => !passed[check]).map(Number), derived };
}
