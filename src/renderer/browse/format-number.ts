/** Grouping starts at five digits, or a year would read as 2,007. */
const GROUPED_FROM = 10_000

/** `toLocaleString` with options makes a new formatter at each call, which takes far longer than using one. */
const formatters = new Map<string, Intl.NumberFormat>()

function format(value: number | bigint, useGrouping: boolean, maximumSignificantDigits?: number): string {
  const id = `${useGrouping} ${maximumSignificantDigits}`
  const formatter = formatters.get(id) ?? new Intl.NumberFormat('en-US', { useGrouping, maximumSignificantDigits })
  formatters.set(id, formatter)
  return formatter.format(value)
}

/** A figure to read at a glance: integers in full, and fractions to `digits` significant digits or the units' place. */
export function formatNumber(value: number | bigint, digits = 4): string {
  const size = Math.abs(Number(value))
  const useGrouping = size >= GROUPED_FROM
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return format(value, useGrouping)
  if (size < 1e-4 || size >= 1e15) return Number(value.toPrecision(digits)).toExponential()
  return format(value, useGrouping, Math.max(digits, Math.ceil(Math.log10(size))))
}

/** For figures that share a line, which long numbers would overflow. */
export function brief(value: number, digits = 4): string {
  return Math.abs(value) < 10 ** (2 * digits - 1) ? formatNumber(value, digits) : value.toExponential(digits - 1)
}
