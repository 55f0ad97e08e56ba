// From batches of spans to a ledger.

import { seal } from './binding.mjs';
import { attempt } from './json.mjs';
import { buildBody } from './producer.mjs';

/** A replay of an action that already has a live Capsule says so, and the pair then counts once. */
const asDuplicateOf = (liveId, body) => ({
  ...body,
  chain: { parent_capsule_id: liveId, relation: 'duplicates' },
  assurance: { ...body.assurance, ledger_mode: 'chained' },
});

/** The texts of the Capsules, in order. A span that is delivered again gets no second one. */
export function exportBatches({ batches, ...settings }) {
  const written = new Map();
  const keyOf = (body, importBatch) => JSON.stringify([body.action_id, importBatch]);

  function record(span, backfill) {
    const body = buildBody({ ...settings, span, backfill });
    const key = keyOf(body, backfill?.import_batch);
    if (written.has(key)) return;
    const live = written.get(keyOf(body));
    written.set(key, seal(live ? asDuplicateOf(live.id, body) : body));
  }

  for (const { spans, backfill } of batches) {
    // A span that is refused costs no other span its Capsule.
    for (const span of spans) attempt(() => record(span, backfill));
  }
  return [...written.values()].map(({ text }) => text);
}
