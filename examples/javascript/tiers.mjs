// The extension draft's tables: which attribute may enter the block, and in what form.

export const CLEAR = 'clear-safe';
export const CONDITIONAL = 'clear-safe, conditional';
export const DIGEST_ONLY = 'digest-only';

const genAi = (...names) => names.map((name) => `gen_ai.${name}`);
const atTier = (tier, names) => names.map((name) => [name, tier]);

const RESOURCE_TIERS = new Map([
  ...atTier(CLEAR, [
    'service.name', 'service.version', 'service.namespace', 'deployment.environment.name',
    'telemetry.sdk.name', 'telemetry.sdk.version',
  ]),
  // The draft names the first four, and adds "any attribute that identifies a machine or process instance".
  ...atTier(DIGEST_ONLY, [
    'service.instance.id', 'host.name', 'host.id', 'container.id',
    'host.ip', 'host.mac', 'container.name', 'process.pid', 'faas.instance',
    'k8s.node.name', 'k8s.node.uid', 'k8s.pod.name', 'k8s.pod.uid',
  ]),
]);

const SEMCONV_TIERS = new Map([
  ...atTier(CLEAR, genAi(
    'provider.name', 'request.model', 'response.model', 'operation.name', 'agent.id', 'agent.name', 'agent.version',
    'tool.name', 'tool.type', 'usage.input_tokens', 'usage.output_tokens', 'usage.reasoning.output_tokens',
    'request.temperature', 'request.top_p', 'request.top_k', 'request.max_tokens', 'request.seed',
    'request.stop_sequences', 'request.reasoning.level', 'request.choice.count',
    'response.finish_reasons', 'response.status', 'output.type',
  )),
  ...atTier(CONDITIONAL, genAi(
    'workflow.name', 'tool.call.id', 'data_source.id', 'memory.store.id', 'prompt.name', 'prompt.version',
  )),
  ...atTier(DIGEST_ONLY, genAi('response.id', 'request.previous_response.id')),
]);
const CACHE_TOKEN_COUNT = /^gen_ai\.usage\.cache_[a-z0-9_]+\.input_tokens$/;

// Both give undefined for a name that is not admitted.
export const resourceTier = (name) => RESOURCE_TIERS.get(name);
export const semconvTier = (name) => (CACHE_TOKEN_COUNT.test(name) ? CLEAR : SEMCONV_TIERS.get(name));

const SESSION_IDS = new Set(['gen_ai.conversation.id', 'mcp.session.id', 'session_id', 'session.id']);

export const isIdentity = (name) => SESSION_IDS.has(name) || name.startsWith('user.') || name.startsWith('enduser.');

const NEVER_ENTERS = new Set([
  ...genAi(
    'input.messages', 'output.messages', 'system_instructions', 'tool.call.arguments', 'tool.call.result',
    'tool.definitions', 'memory.records', 'memory.query.text', 'retrieval.query.text', 'retrieval.documents',
  ),
  'baggage', 'tracestate',
]);
const NEVER_ENTERS_PREFIXES = ['gen_ai.prompt.variable.', 'baggage.'];

export const neverEnters = (name) =>
  isIdentity(name) || NEVER_ENTERS.has(name) || NEVER_ENTERS_PREFIXES.some((prefix) => name.startsWith(prefix));
