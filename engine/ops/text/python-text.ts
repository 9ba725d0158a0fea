/* Values as Python writes them. A model learns the very characters, and its other tools are Python's. */

const SPACE =
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000' +
  '\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a'
const ESCAPES: Partial<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' }

export function pythonFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf'
  const size = Math.abs(value)
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&')
  return Object.is(value, -0) ? '-0.0' : Number.isInteger(value) ? `${value}.0` : String(value)
}

/** `repr` of a string. */
export function pythonQuoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'"
  const escaped = text.replace(/[\\'"\p{C}\p{Z}]/gu, (character) => {
    if (` '"`.includes(character)) return character === quote ? `\\${quote}` : character
    const code = character.codePointAt(0)!
    const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8]
    return ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, '0')}`
  })
  return quote + escaped + quote
}

/** `strip`, `lstrip` or `rstrip`. Python's white space is not JavaScript's. */
export function stripped(text: string, how = 'strip', characters = SPACE): string {
  let [start, end] = [0, text.length]
  if (how !== 'rstrip') while (start < end && characters.includes(text[start])) start++
  if (how !== 'lstrip') while (end > start && characters.includes(text[end - 1])) end--
  return text.slice(start, end)
}

/** `len`, which counts code points. */
export function pythonLength(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0)
}

/** The codes of `strftime` that chat templates date their prompts with. */
export function formatDate(format: string, date: Date): string {
  const two = (number: number): string => String(number).padStart(2, '0')
  const named = (options: Intl.DateTimeFormatOptions): string => date.toLocaleString('en-US', options)
  const codes: Partial<Record<string, () => string>> = {
    Y: () => String(date.getFullYear()),
    y: () => two(date.getFullYear() % 100),
    m: () => two(date.getMonth() + 1),
    d: () => two(date.getDate()),
    '-d': () => String(date.getDate()),
    H: () => two(date.getHours()),
    M: () => two(date.getMinutes()),
    S: () => two(date.getSeconds()),
    b: () => named({ month: 'short' }),
    B: () => named({ month: 'long' }),
    a: () => named({ weekday: 'short' }),
    A: () => named({ weekday: 'long' }),
    '%': () => '%',
  }
  return format.replace(/%(-?.)/g, (written, code: string) => {
    if (!codes[code]) throw new Error(`strftime_now has no ${written} here`)
    return codes[code]()
  })
}
