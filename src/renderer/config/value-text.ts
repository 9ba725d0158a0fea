import { parseNumber } from '../ui/number-text.js'
import { unwrap, type Schema } from './schema-tools.js'

function asJson(text: string): unknown[] {
  try {
    return [JSON.parse(text)]
  } catch {
    return []
  }
}

/** The numbers of `224, 320`, `(224, 320)`, `224x320`, `224 320` or `0,5; 0,25`. */
function numberLists(text: string): number[][] {
  const inner = text.trim().replace(/^[([](.*?),?\s*[)\]]$/s, '$1')
  return [/;|,\s+/, /,/, /[x×*]/i, /\s+/]
    .map((between) => inner.split(between).map((word) => parseNumber(word)))
    .filter((numbers) => numbers.every((number) => number !== undefined))
}

/** A repeating decimal does not fit its box, so it is shown as the fraction that it is. */
function shortened(item: unknown): unknown {
  if (typeof item !== 'number' || String(item).length < 12) return item
  const below = [3, 6, 7, 9].find((denominator) => Math.round(item * denominator) / denominator === item)
  return below ? `${Math.round(item * below)}/${below}` : item
}

/**
 * Reads what was typed as the first thing that the schema accepts: JSON, a list without its brackets, or plain text.
 * When it accepts none, the likeliest reading is returned, so that validation can say what is wrong with it.
 */
export function parseValue(text: string, schema: Schema, unit?: string): unknown {
  const { inner } = unwrap(schema)
  if (text === '' || (text.trim() === '' && !inner.safeParse(text).success)) return undefined
  const words = text.split(',').map((word) => word.trim())
  const number = parseNumber(text, unit)
  const lists = numberLists(text)
  // In `224,224` the comma parts two numbers wherever two are taken. In `0,5` it does so only if one is not.
  const pairs = /^\s*0,/.test(text) ? [] : lists.filter((list) => list.length > 1 && inner.safeParse(list).success)
  const readings = [
    ...asJson(text),
    ...pairs,
    ...(number === undefined ? [] : [number]),
    ...lists.flatMap((list) => (list.length === 1 ? list : [])),
    ...(lists.length > 0 ? lists : asJson(`[${text}]`)),
    text === '\\t' ? '\t' : text,
    words,
  ]
  const accepted = readings.findIndex((reading) => inner.safeParse(reading).success)
  return readings[Math.max(accepted, 0)]
}

/** The plainest text that `parseValue` reads back as the same value. */
export function formatValue(value: unknown, schema: Schema): string {
  if (value === undefined) return ''
  const json = JSON.stringify(value)
  const plain = Array.isArray(value) ? value.map(shortened).join(', ') : value === '\t' ? '\\t' : value
  const readsBack =
    typeof plain === 'string' && !/[\r\n]/.test(plain) && JSON.stringify(parseValue(plain, schema)) === json
  return readsBack ? plain : json
}
