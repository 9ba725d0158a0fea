import type { Size } from '../../media/raster.js'
import { Tensor } from '../../tensor/tensor.js'

/** One object's shape: polygons of x, y pairs in pixels, or the lengths of its runs down the columns, from a gap. */
export type Outline = { polygons: number[][] } | { counts: number[] }

/** COCO traces edges on a grid this much finer than the pixels. */
const FINE = 5

/** Sets the pixels between each pair of places, which count down the columns. */
function paint(mask: Uint8Array, { width, height }: Size, places: ArrayLike<number>): void {
  for (let at = 0; at < places.length; at += 2) {
    const end = Math.min(at + 1 < places.length ? places[at + 1] : Infinity, width * height)
    let [x, y] = [Math.floor(places[at] / height), places[at] % height]
    for (let place = places[at]; place < end; place++) {
      mask[y * width + x] = 1
      if (++y === height) [x, y] = [x + 1, 0]
    }
  }
}

/** Where a polygon's edges cross the middles of columns, in order. Each rounding is pycocotools'. */
function crossings(polygon: number[], { width, height }: Size): Float64Array {
  const corners = polygon.map((value) => Math.trunc(FINE * value + 0.5))
  const places: number[] = []
  let [lastX, lastY] = [NaN, NaN]
  for (let at = 0; at < corners.length; at += 2) {
    const from = corners.slice(at, at + 2)
    const to = corners.slice((at + 2) % corners.length).slice(0, 2)
    const long = Math.abs(to[0] - from[0]) >= Math.abs(to[1] - from[1]) ? 0 : 1
    const steps = Math.abs(to[long] - from[long])
    // An edge is traced from its lower end, so that both directions give the same points.
    const [low, high] = from[long] > to[long] ? [to, from] : [from, to]
    const slope = steps && (high[1 - long] - low[1 - long]) / steps
    for (let step = 0; step <= steps; step++) {
      const along = low === from ? step : steps - step
      const across = Math.trunc(low[1 - long] + slope * along + 0.5)
      const x = long === 0 ? low[0] + along : across
      const y = long === 0 ? across : low[1] + along
      if (x !== lastX) {
        const column = ((x < lastX ? x : x - 1) - (FINE - 1) / 2) / FINE
        const row = Math.ceil(Math.min(height, Math.max(0, (Math.min(y, lastY) + 0.5) / FINE - 0.5)))
        if (Number.isInteger(column) && column >= 0 && column < width && row >= 0) places.push(column * height + row)
      }
      lastX = x
      lastY = y
    }
  }
  return Float64Array.from(places).sort()
}

/** The run lengths that COCO packs into text: five bits a character, each from the fourth as a difference. */
export function unpackCounts(text: string): number[] {
  const counts: number[] = []
  for (let at = 0, value = 0, unit = 1; at < text.length; at++) {
    const code = text.charCodeAt(at) - 48
    value += (code & 0x1f) * unit
    unit *= 32
    if (code & 0x20) continue
    counts.push(value - (code & 0x10 ? unit : 0) + (counts.length > 2 ? counts.at(-2)! : 0))
    value = 0
    unit = 1
  }
  return counts
}

export function scaledOutline(outline: Outline, scale: (value: number, axis: number) => number): Outline {
  if ('counts' in outline) return outline
  return { polygons: outline.polygons.map((polygon) => polygon.map((value, at) => scale(value, at % 2))) }
}

/** uint8 `[n, H, W]`, as pycocotools' `annToMask` gives each. */
export function drawMasks(outlines: Outline[], size: Size): Tensor {
  const masks = Tensor.zeros('uint8', [outlines.length, size.height, size.width])
  const area = size.width * size.height
  outlines.forEach((outline, at) => {
    const mask = masks.bytes.subarray(at * area, (at + 1) * area)
    let place = 0
    if ('counts' in outline)
      paint(
        mask,
        size,
        outline.counts.map((count) => (place += count)),
      )
    else for (const polygon of outline.polygons) paint(mask, size, crossings(polygon, size))
  })
  return masks
}

/** Tracing takes a step for each fifth of a pixel, so a wild number would never end. */
export const FARTHEST_CORNER = 1_000_000
