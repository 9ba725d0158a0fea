import { pythonFloat, pythonQuoted } from './python-text.js'

/** A value inside `@huggingface/jinja`. Here such values are written and compared as Python's. */
export interface Held {
  type: string
  value: unknown
}

export const itemsOf = ({ value }: Held): Held[] => value as Held[]
const membersOf = ({ value }: Held): Map<string, Held> => value as Map<string, Held>

/** Python's `repr`. */
function spelled(held: Held): string {
  const { type, value } = held
  if (typeof value === 'string') return pythonQuoted(value)
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  if (typeof value === 'bigint') return String(value)
  if (typeof value === 'number') return type === 'FloatValue' ? pythonFloat(value) : String(value)
  if (Array.isArray(value)) {
    const items = itemsOf(held).map(spelled).join(', ')
    return type === 'TupleValue' ? `(${items})` : `[${items}]`
  }
  if (!(value instanceof Map)) return 'None'
  return `{${Array.from(membersOf(held), ([name, inner]) => `${pythonQuoted(name)}: ${spelled(inner)}`).join(', ')}}`
}

/** Python's `str`. */
export function written(held: Held): string {
  return typeof held.value === 'string' ? held.value : held.type === 'UndefinedValue' ? '' : spelled(held)
}

export function equal(a: Held, b: Held): boolean {
  if (Array.isArray(a.value) && Array.isArray(b.value))
    return a.value.length === b.value.length && itemsOf(a).every((item, at) => equal(item, itemsOf(b)[at]))
  if (a.value instanceof Map && b.value instanceof Map) {
    const others = membersOf(b)
    const matches = ([name, inner]: [string, Held]): boolean => others.has(name) && equal(inner, others.get(name)!)
    return a.value.size === others.size && [...membersOf(a)].every(matches)
  }
  const plain = ({ type, value }: Held): unknown =>
    type === 'NullValue' ? null : typeof value === 'boolean' ? Number(value) : value
  return plain(a) === plain(b)
}

/** Python's `json.dumps`, with the arguments of `transformers`' `tojson`. */
export function dumped(whole: Held, [ensureAscii, indent, separators, sortKeys]: (Held | undefined)[]): string {
  const step = typeof indent?.value === 'number' ? ' '.repeat(indent.value) : indent && written(indent)
  const [comma, colon] = separators ? itemsOf(separators).map(written) : [indent ? ',' : ', ', ': ']
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  const quoted = (text: string): string =>
    ensureAscii?.value ? JSON.stringify(text).replace(/[^ -~]/g, escaped) : JSON.stringify(text)
  const dump = (held: Held, margin: string): string => {
    const { type, value } = held
    if (type === 'NullValue') return 'null'
    if (typeof value === 'string') return quoted(value)
    if (typeof value === 'boolean' || typeof value === 'bigint') return String(value)
    if (typeof value === 'number') return Number.isFinite(value) ? spelled(held) : String(value)
    const inner = margin + (step ?? '')
    const enclosed = (open: string, parts: string[], close: string): string =>
      parts.length === 0 ? open + close : open + inner + parts.join(comma + inner) + margin + close
    if (Array.isArray(value))
      return enclosed(
        '[',
        itemsOf(held).map((item) => dump(item, inner)),
        ']',
      )
    if (!(value instanceof Map)) throw new Error('tojson is given something undefined')
    const members = [...membersOf(held)]
    if (sortKeys?.value) members.sort(([a], [b]) => (a < b ? -1 : 1))
    return enclosed(
      '{',
      members.map(([key, member]) => quoted(key) + colon + dump(member, inner)),
      '}',
    )
  }
  return dump(whole, indent ? '\n' : '')
}
