// What a whole ledger shows, given each Capsule's verdict.

import { isOpenVerdict, supersededId } from './chains.mjs';

const isBackfill = (capsule) => capsule.provenance_mode?.mode === 'backfilled';
const isDuplicate = (capsule) => isBackfill(capsule) && capsule.chain?.relation === 'duplicates';

/** `capsules` is in ledger order, with undefined in place of each one that is not ok. */
export function summarise(capsules) {
  const sound = capsules.filter(Boolean);
  const superseded = new Set(sound.map(supersededId));
  const actions = sound.filter((capsule) => !isDuplicate(capsule));
  const isOpen = (capsule) => isOpenVerdict(capsule?.disposition?.verdict_class) && !superseded.has(capsule.capsule_id);
  return {
    verdicts: capsules.map(Boolean),
    live: actions.filter((capsule) => !isBackfill(capsule)).length,
    backfilled: actions.filter(isBackfill).length,
    open_items: [...capsules.keys()].filter((position) => isOpen(capsules[position])),
  };
}
