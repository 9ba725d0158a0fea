/** What each unit that may follow a number is worth. Names are in lower case. */
type Units = Readonly<Record<string, number>>

const MILLISECONDS: Units = {
  ...Object.fromEntries(['s', 'sec', 'secs', 'second', 'seconds'].map((name) => [name, 1000])),
  us: 0.001,
  μs: 0.001,
  ms: 1,
  min: 60_000,
  h: 3_600_000,
}
const BYTES: Units = {
  b: 1,
  ...Object.fromEntries(
    ['k', 'm', 'g', 't'].flatMap((prefix, below) => [
      [prefix, 1024 ** (below + 1)],
      [`${prefix}ib`, 1024 ** (below + 1)],
      [`${prefix}b`, 1000 ** (below + 1)],
    ]),
  ),
}

/** The digits, with `.` as the decimal mark. A comma groups thousands where it could, as the app itself writes them. */
function plainDigits(digits: string): string {
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits)) return digits.replaceAll(',', '')
  if (/^[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})$/.test(digits)) return digits.replaceAll('.', '').replace(',', '.')
  return digits.replace(/(?<=\d)[ '’_](?=\d{3}(?!\d))/g, '').replace(',', '.')
}

function inUnit(value: number, typed: string, unit: string): number {
  if (typed === '' || typed === unit) return value
  const family = [MILLISECONDS, BYTES].find((units) => Object.hasOwn(units, unit) && Object.hasOwn(units, typed))
  // Rounded, or 1.1 s would be 1100.0000000000002 ms.
  return family ? Number(((value * family[typed]) / family[unit]).toPrecision(15)) : NaN
}

/**
 * A number as people type it: `0,5`, `1,000`, `1e3` or `4/3`. Given a `unit` of time or memory, such as "ms" or "GiB",
 * the text may name another (`1.5 s`, `512 MiB`), and is converted. Anything else gives undefined, never a part of it.
 */
export function parseNumber(text: string, unit = ''): number | undefined {
  const typed = text.normalize('NFKC').trim().toLowerCase().replaceAll('−', '-')
  const parts = /^([+-]?)([.,]?\d[\d.,'’_ ]*?)(e[+-]?\d+)?(?:\s*\/\s*(\d+))?\s*([a-zμ%]*)$/.exec(typed)
  if (!parts) return undefined
  const [, sign, digits, exponent = '', below = 1, typedUnit] = parts
  const value = inUnit(Number(sign + plainDigits(digits) + exponent) / Number(below), typedUnit, unit.toLowerCase())
  return Number.isFinite(value) ? value : undefined
}
