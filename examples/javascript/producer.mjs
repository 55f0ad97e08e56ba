// From a span to the body of a Capsule. Only what is named here or in tiers.mjs is read, so baggage, events, status
// text and identity have no way in. P-numbers are the readings in CONFORMANCE.md.

import { jsonDigest, sha256 } from './binding.mjs';
import { BLOCK_NAME, isW3cId } from './block.mjs';
import { deriveEffectMode } from './class1.mjs';
import { arrayOf, isBoolean, isFilledString, isHex, isObject, isPresent, isString, isTime } from './forms.mjs';
import { Refusal, attempt } from './json.mjs';
import { CLEAR, CONDITIONAL, DIGEST_ONLY, isIdentity, resourceTier, semconvTier } from './tiers.mjs';

const SEMCONV_SOURCE = 'https://github.com/open-telemetry/semantic-conventions-genai@8c1b98a';

// The Capsule states these in model_attestation and developer, and the block does not repeat it (P12).
const STATED_ELSEWHERE = new Set([
  'gen_ai.provider.name', 'gen_ai.request.model', 'gen_ai.response.model',
  'gen_ai.agent.id', 'gen_ai.agent.name', 'gen_ai.agent.version',
]);

// A shorter one, such as the user id "1", is part of many texts by chance.
const SHORTEST_IDENTITY = 4;

const isText = (value) => isFilledString(value) && value.isWellFormed();
const textDigest = (value) => (isText(value) ? sha256(value) : undefined);
const objectOrEmpty = (value) => (isObject(value) ? value : {});

/** An attribute as a Capsule can hold it, or undefined to drop it (P2). */
function inClear(value) {
  if (isText(value) || isBoolean(value) || Number.isSafeInteger(value) || arrayOf(isText)(value)) return value;
  // A fraction becomes a string. An integer beyond 2^53 was rounded when the span was parsed, so it is dropped.
  return Number.isFinite(value) && !Number.isInteger(value) ? String(value) : undefined;
}

/** The attributes for which `admit` gives a value, or undefined if there are none. */
function admitted(attributes, admit) {
  const entries = Object.entries(objectOrEmpty(attributes))
    .map(([name, value]) => [name, admit(name, value)])
    .filter(([, value]) => isPresent(value));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The span without the attributes that contain its own user or session, as "assistant:ann@example.com" does (P9). */
function withoutIdentity(span) {
  const identities = [span.attributes, span.resource]
    .flatMap((attributes) => Object.entries(objectOrEmpty(attributes)))
    .flatMap(([name, value]) => (isIdentity(name) ? value : []))
    .filter((value) => isText(value) && value.length >= SHORTEST_IDENTITY);
  const holdsIdentity = (text) => isText(text) && identities.some((identity) => text.includes(identity));
  const unlessIdentity = (_, value) => ([value].flat().some(holdsIdentity) ? undefined : value);
  const cleaned = (attributes) => admitted(attributes, unlessIdentity) ?? {};
  return { ...span, attributes: cleaned(span.attributes), resource: cleaned(span.resource) };
}

function buildSemconv(attributes, isAssessed) {
  const semconv = admitted(attributes, (name, value) => {
    const tier = STATED_ELSEWHERE.has(name) ? undefined : semconvTier(name);
    if (tier === DIGEST_ONLY) return textDigest(value);
    return tier === CLEAR || (tier === CONDITIONAL && isAssessed) ? inClear(value) : undefined;
  });
  return semconv && { source: SEMCONV_SOURCE, ...semconv };
}

/** A name built the conventions' way, from the operation and its target, cannot have come from a user. */
function isFixedName(name, attributes) {
  const operation = attributes['gen_ai.operation.name'];
  if (!isText(operation)) return false;
  const targets = ['gen_ai.tool.name', 'gen_ai.request.model', 'gen_ai.agent.name'].map((key) => attributes[key]);
  return name === operation || targets.filter(isText).some((target) => name === `${operation} ${target}`);
}

function buildBlock(span, attributes, isAssessed) {
  // With nothing to join on, the action still gets its Capsule, but no block (P3).
  if (!isW3cId(span.trace_id, 32) || !isW3cId(span.span_id, 16)) return undefined;
  // An id is a key into logs that may hold user data, so it is in clear only after an assessment (P4).
  const carry = (id) => (isAssessed ? id : sha256(id));
  return {
    trace_id: carry(span.trace_id),
    span_id: carry(span.span_id),
    parent_span_id: isW3cId(span.parent_span_id, 16) ? carry(span.parent_span_id) : undefined,
    trace_flags: isHex(span.trace_flags, 2) ? span.trace_flags : undefined,
    tracestate_digest: textDigest(span.tracestate),
    span_name: isAssessed && isFixedName(span.name, attributes) ? span.name : undefined,
    // Machine identifiers are left out: they are too easy to guess for a digest to hide them (P11).
    resource: admitted(span.resource, (name, value) => (resourceTier(name) === CLEAR ? inClear(value) : undefined)),
    semconv: buildSemconv(attributes, isAssessed),
  };
}

/** Content with no canonical form, such as an object with a float in it, goes uncommitted. */
const contentDigest = (content) => (isPresent(content) ? attempt(() => jsonDigest(content)) : undefined);

/** The effect record is where a Capsule commits to content: by digest, and outside the block (P7). */
function buildEffect(span, attributes) {
  const request = attributes['gen_ai.tool.call.arguments'] ?? attributes['gen_ai.input.messages'];
  const response = attributes['gen_ai.tool.call.result'] ?? attributes['gen_ai.output.messages'];
  const responseDigest = contentDigest(response);
  // A span that says OK is not enough: "confirmed" needs the response itself.
  const statusUnlessFailed = responseDigest ? 'confirmed' : 'dispatched';
  return {
    type: 'com.example.traced_operation',
    status: span.status?.code === 'ERROR' ? 'failed' : statusUnlessFailed,
    request_digest: contentDigest(request),
    response_digest: responseDigest,
    effect_attestation: 'runtime_claimed',
  };
}

/** Covers the span's ids and times only. A digest of the whole span would also be a digest of any identity in it. */
function spanDigest({ trace_id, span_id, start_time, end_time }) {
  return jsonDigest([trace_id, span_id, start_time, end_time].map((value) => (isText(value) ? value : null)));
}

/** The span's end and start with a Z suffix, as far as they are times in UTC. */
function utcTimesOf(span) {
  return [span.end_time, span.start_time]
    .filter(isTime)
    .map((time) => time.toUpperCase().replace(/[+-]00:00$/, 'Z'))
    .filter((time) => time.endsWith('Z'));
}

function buildProvenance(span, { import_batch, imported_at }) {
  if (!isText(import_batch) || !isTime(imported_at)) throw new Refusal('a backfill needs a batch and an import time');
  // Class 1 fails a backfill whose two times are equal.
  const assertedAt = utcTimesOf(span).find((time) => time !== imported_at);
  if (!assertedAt) throw new Refusal('the span has no time that differs from the time of the import');
  return {
    mode: 'backfilled',
    source_ref: { type: 'com.example.otel_span_key', digest_alg: 'SHA-256', digest: spanDigest(span) },
    source_asserted_at: assertedAt,
    import_batch,
    imported_at,
  };
}

/** Members that come out undefined are left out when the body is sealed. */
export function buildBody({ span, policy, operator, developer, backfill }) {
  if (!isObject(span)) throw new Refusal('the span is not an object');
  if (!isString(operator) || !isString(developer)) throw new Refusal('operator and developer must be strings');
  const cleanSpan = withoutIdentity(span);
  const firstText = (...names) => names.map((name) => cleanSpan.attributes[name]).find(isText);
  const block = buildBlock(cleanSpan, cleanSpan.attributes, policy === 'assessed');
  const effect = buildEffect(span, objectOrEmpty(span.attributes));
  return {
    spec_version: 'draft-mih-scitt-agent-action-capsule-05',
    format_version: '4',
    canonicalization_id: 'jcs',
    action_id: `span-${spanDigest(span)}`,
    // A span shows what ran, not who allowed it, so there is no disposition to record.
    action_type: 'fyi',
    operator,
    developer,
    timestamp: utcTimesOf(span)[0] ?? new Date().toISOString(),
    effect,
    assurance: { attestation_mode: 'self_attested', effect_mode: deriveEffectMode(effect), ledger_mode: 'standalone' },
    model_attestation: {
      provider: firstText('gen_ai.provider.name', 'gen_ai.system'),
      model_id: firstText('gen_ai.response.model', 'gen_ai.request.model'),
      compute_attestation: block && { [BLOCK_NAME]: block },
    },
    provenance_mode: backfill ? buildProvenance(span, backfill) : undefined,
  };
}
