import { unwrap, type Schema } from './schema-tools.js'

function asJson(text: string): unknown[] {
  try {
    return [JSON.parse(text)]
  } catch {
    return []
  }
}

/**
 * Reads what was typed as the first thing that the schema accepts: JSON, a list without its brackets, or plain text.
 * When it accepts none, the likeliest reading is returned, so that validation can say what is wrong with it.
 */
export function parseValue(text: string, schema: Schema): unknown {
  if (text === '') return undefined
  const words = text.split(',').map((word) => word.trim())
  const numbers = words.every((word) => word !== '' && Number.isFinite(Number(word))) ? words.map(Number) : undefined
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
  const plain = Array.isArray(value) ? value.join(', ') : value === '\t' ? '\\t' : value
  const readsBack =
    typeof plain === 'string' && !/[\r\n]/.test(plain) && JSON.stringify(parseValue(plain, schema)) === json
  return readsBack ? plain : json
}
