// Strict JSON in, RFC 8785 out. JSON.parse cannot read a Capsule: it hides duplicate keys, takes 1.0 for 1,
// and rounds large integers, so two different texts would share one id.

const MAX_DEPTH = 128;
const WHITE_SPACE = /[ \t\n\r]*/y;
const PLAIN_STRING = /[^"\\\x00-\x1f]*"/y;
const NOT_PLAIN = /["\\\x00-\x1f\ud800-\udfff]/;
const INTEGER = /-?(?:0|[1-9][0-9]*)/y;
const LITERAL = /true|false|null/y;
const QUOTE_OR_ESCAPE = /["\\]/g;

/** The input is at fault, not this program. Any other exception is a bug. */
export class Refusal extends Error {}

/** Returns what `work` returns, or what `onRefusal` makes of the reason that it refused. */
export function attempt(work, onRefusal = () => undefined) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return onRefusal(error.message);
    throw error;
  }
}

/** Objects come back without a prototype, so `__proto__` and `constructor` are keys like any other. */
export function parseStrict(text) {
  if (typeof text !== 'string' || !text.isWellFormed()) throw new Refusal('not Unicode text');
  const parser = new Parser(text);
  const value = parser.value(1);
  parser.match(WHITE_SPACE);
  if (parser.offset < text.length) parser.refuse('text after the value');
  return value;
}

class Parser {
  offset = 0;

  constructor(text) {
    this.text = text;
  }

  refuse(what) {
    throw new Refusal(`${what} at offset ${this.offset}`);
  }

  match(pattern) {
    const start = this.offset;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  take(character) {
    if (this.text[this.offset] <= ' ') this.match(WHITE_SPACE);
    if (this.text[this.offset] !== character) return false;
    this.offset += 1;
    return true;
  }

  expect(character) {
    if (!this.take(character)) this.refuse(`expected ${character}`);
  }

  value(depth) {
    if (this.take('"')) return this.string();
    if (this.take('{')) return this.object(depth);
    if (this.take('[')) return this.array(depth);
    const literal = this.match(LITERAL);
    return literal ? JSON.parse(literal) : this.integer();
  }

  commaSeparated(closer, depth, readItem) {
    if (depth > MAX_DEPTH) this.refuse(`more than ${MAX_DEPTH} levels`);
    if (this.take(closer)) return;
    do readItem();
    while (this.take(','));
    this.expect(closer);
  }

  object(depth) {
    const members = Object.create(null);
    this.commaSeparated('}', depth, () => {
      this.expect('"');
      const key = this.string();
      if (key in members) this.refuse('duplicate key');
      this.expect(':');
      members[key] = this.value(depth + 1);
    });
    return members;
  }

  array(depth) {
    const items = [];
    this.commaSeparated(']', depth, () => items.push(this.value(depth + 1)));
    return items;
  }

  string() {
    return this.match(PLAIN_STRING)?.slice(0, -1) ?? this.escapedString();
  }

  // Only finds the closing quote; JSON.parse is exact about what lies between.
  // One pattern for the whole string would exhaust the regular expression stack on a long one.
  escapedString() {
    const start = this.offset - 1;
    for (;;) {
      QUOTE_OR_ESCAPE.lastIndex = this.offset;
      const found = QUOTE_OR_ESCAPE.exec(this.text) ?? this.refuse('unterminated string');
      this.offset = found.index + 1;
      if (found[0] === '"') break;
      this.offset += 1;
    }
    let decoded;
    try {
      decoded = JSON.parse(this.text.slice(start, this.offset));
    } catch {
      this.refuse('bad escape or control character in the string that ends');
    }
    return decoded.isWellFormed() ? decoded : this.refuse('lone surrogate in the string that ends');
  }

  integer() {
    const value = Number(this.match(INTEGER) ?? this.refuse('expected a value'));
    if (['.', 'e', 'E'].includes(this.text[this.offset])) this.refuse('float');
    return Number.isSafeInteger(value) ? value : this.refuse('unsafe integer');
  }
}

/** The RFC 8785 text of a value. Refuses what a Capsule cannot hold, because a producer's values are unchecked. */
export function canonicalize(value, depth = 1) {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'number' && !Number.isSafeInteger(value)) throw new Refusal('float or unsafe integer');
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (depth > MAX_DEPTH) throw new Refusal(`more than ${MAX_DEPTH} levels`);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalize(item, depth + 1)).join(',')}]`;
  // The default sort compares UTF-16 code units, as RFC 8785 asks. An undefined member is an absent one.
  let members = '';
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) members += `,${quoted(key)}:${canonicalize(value[key], depth + 1)}`;
  }
  return `{${members.slice(1)}}`;
}

function quoted(text) {
  if (!NOT_PLAIN.test(text)) return `"${text}"`;
  if (!text.isWellFormed()) throw new Refusal('lone surrogate');
  return JSON.stringify(text);
}
