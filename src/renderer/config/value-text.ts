import { unwrap, type Schema } from './schema-tools.js'

function asJson(text: string): unknown[] {
  try {
    return [JSON.parse(text)]
  } catch {
    return []
  }
}

function readNumber(word: string): number {
  const fraction = /^(\d+)\/(\d+)$/.exec(word)
  return fraction ? Number(fraction[1]) / Number(fraction[2]) : word === '' ? NaN : Number(word)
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
export function parseValue(text: string, schema: Schema): unknown {
  if (text === '') return undefined
  const words = text.split(',').map((word) => word.trim())
  const numbers = words.map(readNumber).every(Number.isFinite) ? words.map(readNumber) : undefined
  const readings = [
    ...asJson(text),
    ...(numbers?.length === 1 ? numbers : []),
    ...(numbers ? [numbers] : asJson(`[${text}]`)),
    text === '\\t' ? '\t' : text,
    words,
  ]
  const accepted = readings.findIndex((reading) => unwrap(schema).inner.safeParse(reading).success)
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
