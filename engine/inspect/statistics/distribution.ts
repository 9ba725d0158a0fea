import { compareValues, exactValue, type MeasureColumn } from '../query/measure-column.js'
import type { Distribution, Histogram } from './statistics-types.js'

const MOST_BARS = 32

/** Edges at multiples of 1, 2 or 5 times a power of ten, from `min` or below to past `max`. */
export function roundEdges(min: number, max: number, whole: boolean): number[] {
  const magnitude = Math.max(Math.abs(min), Math.abs(max))
  const span = max / MOST_BARS - min / MOST_BARS || (whole ? 0 : magnitude / MOST_BARS || 1)
  // Below this, neighbouring edges would round to the same float.
  const least = Math.max(span, magnitude * 1e-14, whole ? 1 : 1e-300)
  const exponent = Math.floor(Math.log10(least))
  const digit = [1, 2, 5].find((candidate) => candidate * 10 ** exponent >= least) ?? 10
  // Parsing the decimal gives the float that a file's "0.3" is, which 3 × 0.1 is not.
  const edge = (step: number): number => Number(`${step * digit}e${exponent}`)
  let step = Math.floor(min / edge(1)) + 1
  while (edge(step) > min) step--
  const edges = [edge(step)]
  while (edges[edges.length - 1] <= max) edges.push(edge(++step))
  return edges
}

function histogramOf(values: Float64Array, edges: number[]): Histogram {
  const counts = new Array<number>(edges.length - 1).fill(0)
  for (const value of values) {
    if (!Number.isFinite(value)) continue
    let [low, high] = [0, counts.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (value < edges[middle]) high = middle
      else low = middle
    }
    counts[low]++
  }
  return { edges, counts }
}

/** Describes a column's finite values, if it has any. */
export function distributionOf(column: MeasureColumn): Distribution | undefined {
  const { values, remainders, measure } = column
  let [count, offsetSum, lowest, highest, whole] = [0, 0, -1, -1, true]
  // Summing offsets from one of the values keeps the digits of large numbers that lie close together.
  const origin = values.find(Number.isFinite)
  if (origin === undefined) return undefined
  const offsetAt = (index: number): number => values[index] - origin + (remainders?.[index] ?? 0)
  for (let index = 0; index < values.length; index++) {
    if (!Number.isFinite(values[index])) continue
    count++
    offsetSum += offsetAt(index)
    whole &&= Number.isInteger(values[index])
    if (lowest < 0 || compareValues(column, index, lowest) < 0) lowest = index
    if (highest < 0 || compareValues(column, index, highest) > 0) highest = index
  }
  const mean = origin + offsetSum / count
  let squares = 0
  for (let index = 0; index < values.length; index++) {
    if (Number.isFinite(values[index])) squares += (offsetAt(index) - offsetSum / count) ** 2
  }
  const histogram = histogramOf(values, roundEdges(values[lowest], values[highest], whole))
  const [min, max] = [exactValue(column, lowest), exactValue(column, highest)]
  return { measure, count, min, max, mean, std: Math.sqrt(squares / count), whole, histogram }
}
