export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

/** The median, then the lowest and highest value. */
export function withSpread(values: readonly number[], unit: string): string {
  const show = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 })
  return `${show(median(values))}${unit} (${show(Math.min(...values))}–${show(Math.max(...values))})`
}
