// A sealer whose canonical form is an npm package's: node npm_sealer.mjs FOLDER PACKAGE
// The JavaScript example's parser refuses what has no id, so every failure is the package's own.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { computeId } from '../../examples/javascript/binding.mjs';
import { attempt, parseStrict } from '../../examples/javascript/json.mjs';

const [folder, name] = process.argv.slice(2);
const { load } = await import(pathToFileURL(join(folder, 'load.mjs')));
const module = await load(name);
const canonicalize = module.canonicalize ?? module.default;

function seal(text) {
  computeId(parseStrict(text));
  const { signature, key_id, ...covered } = JSON.parse(text);
  const id = createHash('sha256').update(canonicalize(covered)).digest('hex');
  return { capsule: `{"capsule_id":"${id}",${text.trimStart().slice(1)}` };
}

function answer({ op, body }) {
  if (op === 'hello') return { protocol: 1, name, version: '1', ops: ['seal'] };
  try {
    return attempt(() => seal(body), (refused) => ({ refused }));
  } catch (error) {
    return { error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }));
}
