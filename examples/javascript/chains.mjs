// Class 1 check 6: a Capsule's link to its parent.

import { computeId } from './binding.mjs';
import { oneOf } from './forms.mjs';
import { attempt, parseStrict } from './json.mjs';

export const isOpenVerdict = oneOf('deferred', 'needs_decision', 'hitl_dispatched', 'escalated', 'blocked');

/** The records by their recomputed ids. One that carries an id and does not hash to it is not found there (V17). */
export function indexStore(texts) {
  const entries = texts.map((text) => attempt(() => {
    const record = parseStrict(text);
    return [computeId(record), record];
  }));
  return new Map(entries.filter(Boolean));
}

export const supersededId = ({ chain }) => (chain?.relation === 'supersedes' ? chain.parent_capsule_id : undefined);

function bindsItsClosure(record) {
  const verdict = record?.disposition?.verdict_class;
  return isOpenVerdict(verdict) || verdict === 'expired';
}

/** The first effect record up the run of open and expired parents. None is known if a step is missing (V25). */
function firstCommitment(itemId, store) {
  let commitment;
  let id = itemId;
  while (bindsItsClosure(store.get(id))) {
    commitment = store.get(id).effect ?? commitment;
    id = supersededId(store.get(id));
  }
  return id === undefined || store.has(id) ? commitment : undefined;
}

/** The deferral binding rule of -06. */
function closesTheSameAction(capsule, store) {
  const itemId = supersededId(capsule);
  if (!bindsItsClosure(store.get(itemId))) return true;
  if (capsule.action_id !== store.get(itemId).action_id) return false;
  const { effect, disposition } = capsule;
  const commitment = firstCommitment(itemId, store);
  if (!commitment || (!effect && disposition?.verdict_class !== 'executed')) return true;
  return effect?.type === commitment.type && [undefined, effect?.request_digest].includes(commitment.request_digest);
}

/** `store` comes from indexStore. Without one, no parent is looked for. */
export function chainHolds(capsule, store, base) {
  const { chain, references = [] } = capsule;
  if (!chain) return true;
  const repeatsParent = ({ type, digest_alg, digest }) =>
    digest_alg === 'SHA-256' && digest === chain.parent_capsule_id && (base === '05' || type === 'agent-action-capsule');
  if (references.some(repeatsParent)) return false;
  if (!store) return true;
  return store.has(chain.parent_capsule_id) && (base === '05' || closesTheSameAction(capsule, store));
}
