import { createHash } from 'node:crypto'
import type { Raster } from '../../media/raster.js'

export type Colour = readonly [red: number, green: number, blue: number]
export type Point = readonly [x: number, y: number]
export type Random = (low: number, high: number) => number

/** A polygon's edges are smoothed by filling this many lines in each row of pixels. */
const LINES_PER_ROW = 4

export function seededRandom(seed: number): Random {
  let draws = 0
  return (low, high) =>
    low + ((high - low) * createHash('sha256').update(`${seed}/${draws++}`).digest().readUInt32LE()) / 2 ** 32
}

/** Hue in degrees; saturation and lightness from 0 to 1. */
export function hsl(hue: number, saturation: number, lightness: number): Colour {
  const reach = saturation * Math.min(lightness, 1 - lightness)
  const channel = (offset: number): number => {
    const sector = (offset + (hue + 720) / 30) % 12
    return 255 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1)))
  }
  return [channel(0), channel(8), channel(4)]
}

/** Just enough of a painter for the demo: antialiased shapes, each filled with a gradient between two colours. */
export class Canvas {
  private readonly pixels: Uint8ClampedArray

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.pixels = new Uint8ClampedArray(width * height * 3)
  }

  /** Fills everything below a skyline, fading from `top` at the line to `bottom` over `depth` pixels. */
  below(skyline: (x: number) => number, top: Colour, bottom: Colour, depth: number): void {
    for (let x = 0; x < this.width; x++) {
      const edge = skyline(x)
      for (let y = Math.max(0, Math.floor(edge)); y < this.height; y++) {
        this.blend(x, y, top, bottom, (y - edge) / depth, y + 1 - edge)
      }
    }
  }

  sky(top: Colour, bottom: Colour, depth = this.height): void {
    this.below(() => 0, top, bottom, depth)
  }

  /** An ellipse, shaded along its own x axis. `softness` is the width of its edge in pixels. */
  ellipse(
    [centreX, centreY]: Point,
    [radiusX, radiusY]: readonly [number, number],
    from: Colour,
    to: Colour,
    { angle = 0, softness = 1, opacity = 1 } = {},
  ): void {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
    const reachX = Math.hypot(radiusX * cos, radiusY * sin)
    const reachY = Math.hypot(radiusX * sin, radiusY * cos)
    const sharpness = Math.min(radiusX, radiusY) / softness
    for (let y = Math.max(0, Math.floor(centreY - reachY)); y < Math.min(this.height, centreY + reachY); y++) {
      for (let x = Math.max(0, Math.floor(centreX - reachX)); x < Math.min(this.width, centreX + reachX); x++) {
        const along = ((x - centreX) * cos + (y - centreY) * sin) / radiusX
        const across = ((y - centreY) * cos - (x - centreX) * sin) / radiusY
        const inside = (1 - Math.sqrt(along * along + across * across)) * sharpness
        if (inside > 0) this.blend(x, y, from, to, (along + 1) / 2, Math.min(1, inside) * opacity)
      }
    }
  }

  /** A polygon, shaded from left to right. */
  polygon(corners: Point[], from: Colour, to: Colour): void {
    const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)]
    const [left, right] = [Math.min(...xs), Math.max(...xs)]
    for (let y = Math.floor(Math.min(...ys)); y < Math.max(...ys); y++) {
      const coverage = new Float32Array(this.width)
      for (let line = y + 0.5 / LINES_PER_ROW; line < y + 1; line += 1 / LINES_PER_ROW) {
        const crossings = corners
          .flatMap(([x0, y0], at) => {
            const [x1, y1] = corners.at(at - 1)!
            return y0 <= line !== y1 <= line ? [x0 + ((line - y0) * (x1 - x0)) / (y1 - y0)] : []
          })
          .sort((a, b) => a - b)
        for (let at = 0; at < crossings.length; at += 2) {
          const [start, end] = [crossings[at], crossings[at + 1]]
          for (let x = Math.floor(start); x < end; x++)
            coverage[x] += (Math.min(end, x + 1) - Math.max(start, x)) / LINES_PER_ROW
        }
      }
      for (let x = Math.floor(left); x < right; x++)
        this.blend(x, y, from, to, (x - left) / (right - left), coverage[x])
    }
  }

  toRaster(): Raster {
    return { width: this.width, height: this.height, channels: 3, pixels: new Uint8Array(this.pixels.buffer) }
  }

  private blend(x: number, y: number, from: Colour, to: Colour, position: number, coverage: number): void {
    const mix = Math.max(0, Math.min(1, position))
    const alpha = Math.min(1, coverage)
    const offset = (y * this.width + x) * 3
    for (let channel = 0; channel < 3; channel++) {
      const under = this.pixels[offset + channel]
      this.pixels[offset + channel] = under + (from[channel] + (to[channel] - from[channel]) * mix - under) * alpha
    }
  }
}
