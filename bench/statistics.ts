import { median } from '../engine/tune/measure/median.js'

/** The median, then the lowest and highest value. */
export function withSpread(values: readonly number[], unit: string): string {
  const show = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 })
  return `${show(median(values))}${unit} (${show(Math.min(...values))}–${show(Math.max(...values))})`
}
