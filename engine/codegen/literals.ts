/** Invisible and direction-changing characters, which could make generated code read as something it is not. */
const HIDDEN = /[\p{C}\p{Zl}\p{Zp}]/gu

function hex(character: string, digits: number): string {
  return character.codePointAt(0)!.toString(16).padStart(digits, '0')
}

export function javascriptString(text: string): string {
  return JSON.stringify(text).replace(HIDDEN, (character) => `\\u{${hex(character, 4)}}`)
}

export function pythonString(text: string): string {
  return JSON.stringify(text).replace(HIDDEN, (character) => {
    return character.length > 1 ? `\\U${hex(character, 8)}` : `\\u${hex(character, 4)}`
  })
}

const LINE_WIDTH = 120
const INDENT = '    '

/** Python source. Only the exporter's own text may become one: whatever comes from a dataset or config stays data. */
export class Code {
  constructor(
    readonly opening: string,
    readonly items: readonly (readonly [prefix: string, value: PythonValue])[] = [],
    readonly closing = '',
  ) {}
}

export type PythonValue =
  Code | string | number | bigint | boolean | null | readonly PythonValue[] | { readonly [key: string]: PythonValue }

/** A call. Keywords that are undefined are left out, and one may start with a line of comment. */
export function call(
  name: string,
  positional: readonly PythonValue[] = [],
  keywords: Record<string, PythonValue | undefined> = {},
): Code {
  const named = Object.entries(keywords).flatMap(([key, value]) => {
    return value === undefined ? [] : [[`${key}=`, value] as const]
  })
  return new Code(`${name}(`, [...positional.map((value) => ['', value] as const), ...named], ')')
}

export function dictionary(entries: readonly (readonly [string, PythonValue])[]): Code {
  return new Code(
    '{',
    entries.map(([key, value]) => [`${pythonString(key)}: `, value]),
    '}',
  )
}

function toCode(value: PythonValue): Code {
  if (value instanceof Code) return value
  if (typeof value === 'string') return new Code(pythonString(value))
  if (typeof value === 'boolean') return new Code(value ? 'True' : 'False')
  if (value === null) return new Code('None')
  if (typeof value !== 'object') return new Code(String(value))
  if (!Array.isArray(value)) return dictionary(Object.entries(value))
  return new Code(
    '[',
    value.map((item: PythonValue) => ['', item]),
    ']',
  )
}

/** The names that the code needs imported: `partial`, and modules such as `torch` for `torch.int64`. */
export function importsOf(value: PythonValue): string[] {
  const { opening, items } = toCode(value)
  return [...(/^(?:[a-z]\w*(?=\.)|partial(?=\())/.exec(opening) ?? []), ...items.flatMap(([, item]) => importsOf(item))]
}

function oneLine(value: PythonValue): string {
  const { opening, items, closing } = toCode(value)
  return opening + items.map(([prefix, item]) => prefix + oneLine(item)).join(', ') + closing
}

/** `prefix` and then the value: on one line where that fits, and otherwise with an item to a line. */
export function python(prefix: string, value: PythonValue, indent = ''): string {
  const { opening, items, closing } = toCode(value)
  const start = indent + prefix.replaceAll('\n', `\n${indent}`)
  const rest = oneLine(value)
  const fits = !rest.includes('\n') && start.split('\n').at(-1)!.length + rest.length < LINE_WIDTH
  if (fits || items.length === 0) return start + rest
  const lines = items.map(([before, item]) => `${python(before, item, indent + INDENT)},\n`)
  return `${start}${opening}\n${lines.join('')}${indent}${closing}`
}
