import type { Check } from './check.js'
import { readPositions } from '../survey/survey.js'

const SIZE = 'size-outlier'
const ASPECT = 'aspect-outlier'
/** The least factor from the median, in the length of a side and in the ratio of the sides, that makes an outlier. */
const SIZE_FACTOR = 3
const ASPECT_FACTOR = 2
/** Tukey's "far out", in interquartile ranges. It widens the bounds for data that varies a lot. */
const FENCE = 3

interface Bounds {
  median: number
  low: number
  high: number
}

/** Works in ratios, since sizes are spread that way. */
function boundsOf(values: Float64Array, leastFactor: number): Bounds {
  const sorted = values.toSorted()
  const [first, median, third] = [0.25, 0.5, 0.75].map((share) => sorted[Math.round(share * (sorted.length - 1))])
  const reach = (third / first) ** FENCE
  return {
    median,
    low: Math.min(median / leastFactor, first / reach),
    high: Math.max(median * leastFactor, third * reach),
  }
}

export const outliers: Check = {
  kinds: [
    {
      kind: SIZE,
      title: 'Size outliers',
      severity: 'note',
      advice: 'Tiny images blur when enlarged, and huge ones hold up their batch.',
    },
    {
      kind: ASPECT,
      title: 'Aspect outliers',
      severity: 'note',
      advice: 'A crop keeps little of these, and a resize distorts them.',
    },
  ],
  *dataset({ survey }) {
    for (const [field, { widths, heights }] of survey.images) {
      const images = readPositions(survey, (position) => widths[position] > 0)
      const sides = Float64Array.from(images, (at) => Math.sqrt(widths[at] * heights[at]))
      const aspects = Float64Array.from(images, (at) => Math.max(widths[at] / heights[at], heights[at] / widths[at]))
      const [size, aspect] = [boundsOf(sides, SIZE_FACTOR), boundsOf(aspects, ASPECT_FACTOR)]
      const typical = images[sides.indexOf(size.median)]
      const sizeOf = (at: number): string => `${widths[at]}×${heights[at]}`
      for (const [number, at] of images.entries()) {
        if (sides[number] < size.low || sides[number] > size.high) {
          const relation = sides[number] < size.low ? 'smaller' : 'larger'
          yield {
            kind: SIZE,
            at,
            field,
            message: `${sizeOf(at)} is far ${relation} than the typical ${sizeOf(typical)}.`,
          }
        }
        if (aspects[number] > aspect.high) {
          const message = `${sizeOf(at)} has an aspect of ${aspects[number].toFixed(1)}:1, and ${aspect.median.toFixed(1)}:1 is typical.`
          yield { kind: ASPECT, at, field, message }
        }
      }
    }
  },
}
