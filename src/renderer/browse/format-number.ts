/** Grouping starts at five digits, or a year would read as 2,007. */
const GROUPED_FROM = 10_000

/** A figure to read at a glance: integers in full, and fractions to `digits` significant digits or the units' place. */
export function formatNumber(value: number | bigint, digits = 4): string {
  const size = Math.abs(Number(value))
  const useGrouping = size >= GROUPED_FROM
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return value.toLocaleString('en-US', { useGrouping })
  if (size < 1e-4 || size >= 1e15) return Number(value.toPrecision(digits)).toExponential()
  const maximumSignificantDigits = Math.max(digits, Math.ceil(Math.log10(size)))
  return value.toLocaleString('en-US', { useGrouping, maximumSignificantDigits })
}
