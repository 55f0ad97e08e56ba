// Adapter protocol 1 (docs/protocol.md): one JSON request on each line of stdin, one reply on each line of stdout.

import { fstatSync } from 'node:fs';

import { computeId, jsonDigest, seal, sha256 } from './binding.mjs';
import { judgeBlock } from './block.mjs';
import { indexStore } from './chains.mjs';
import { checkClass1 } from './class1.mjs';
import { envelopeSigner, verifyEnvelope } from './envelope.mjs';
import { attempt, parseStrict } from './json.mjs';
import { summarise } from './ledger.mjs';
import { exportBatches } from './pipeline.mjs';
import { buildBody } from './producer.mjs';

// TEST KEY. Anyone can derive it from this line, so its signatures prove nothing.
const signWithTestKey = envelopeSigner(Buffer.from(sha256('aac-conformance JavaScript example: test key'), 'hex'));

// The revision of the base profile. It speaks both, so it follows the one that `hello` names.
let base = '05';
// Whether replies say how much is on stderr, which lets the suite send requests ahead. It is optional.
let measuresStderr = false;

function verify(request) {
  const capsule = parseStrict(request.capsule);
  const id = computeId(capsule);
  const { failedChecks, derived } = checkClass1(capsule, id, request.store && indexStore(request.store), base);
  const { status, refusedPaths } = judgeBlock(capsule);
  return {
    ok: failedChecks.length === 0,
    capsule_id: id,
    failed_checks: failedChecks,
    derived,
    otel: status,
    refused_paths: refusedPaths,
  };
}

function verifyBlock(request) {
  const { status, refusedPaths } = judgeBlock(parseStrict(request.capsule));
  return { otel: status, refused_paths: refusedPaths };
}

function verifyLedger(request) {
  const store = indexStore(request.capsules);
  const ifSound = (text) => attempt(() => {
    const capsule = parseStrict(text);
    return checkClass1(capsule, computeId(capsule), store, base).failedChecks.length === 0 ? capsule : undefined;
  });
  return summarise(request.capsules.map(ifSound));
}

function sealAndSign(body) {
  const { id, text } = seal(body);
  return { id, reply: { capsule: text, envelope: signWithTestKey(id) } };
}

function produce(request) {
  const { id, reply } = sealAndSign(buildBody(request));
  return { ...reply, span_attributes: { 'aac.capsule_id': id } };
}

// Bad input is an answer and not an error, so each op says what its refusal looks like.
const OPS = new Map(Object.entries({
  verify: {
    run: verify,
    onRefusal: () => ({ ok: false, capsule_id: null, failed_checks: [1], otel: 'absent' }),
  },
  verify_block: { run: verifyBlock, onRefusal: () => ({ otel: 'absent' }) },
  verify_ledger: { run: verifyLedger },
  verify_envelope: {
    run: (request) => ({ ok: true, public_key: verifyEnvelope(request.capsule_id, request.envelope) }),
    onRefusal: () => ({ ok: false, public_key: null }),
  },
  seal: { run: (request) => sealAndSign(parseStrict(request.body)).reply, onRefusal: (refused) => ({ refused }) },
  digest: {
    run: (request) => ({ digest: jsonDigest(parseStrict(request.value)) }),
    onRefusal: (refused) => ({ refused }),
  },
  produce: { run: produce, onRefusal: (refused) => ({ refused }) },
  export: { run: (request) => ({ capsules: exportBatches(request) }) },
}));

const HELLO = {
  protocol: 1,
  name: 'javascript-example',
  version: '1.0.0',
  ops: [...OPS.keys()],
  features: ['otel', 'store', 'backfill'],
  cannot_send: [],
};

function answer(request) {
  if (request.op === 'hello') {
    base = request.base ?? base;
    measuresStderr = request.send_ahead === true && fstatSync(2).isFile();
    return { ...HELLO, base };
  }
  const op = OPS.get(request.op);
  return op ? attempt(() => op.run(request), op.onRefusal) : { error: 'unknown op' };
}

function replyTo(line) {
  let id = null;
  try {
    const request = JSON.parse(line);
    id = request.id;
    return { id, ...answer(request) };
  } catch (error) {
    console.error(error);
    return { id, error: String(error) };
  }
}

// Only \n ends a request. Some versions of node:readline also split at U+2028, which a JSON string may hold.
let unfinished = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = chunk.split('\n');
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  lines.forEach(serve);
}
serve(unfinished);

function serve(line) {
  if (line.trim() === '') return;
  const reply = replyTo(line);
  if (measuresStderr) reply.stderr_bytes = fstatSync(2).size;
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
