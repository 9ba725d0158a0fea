import { packStrings, type StringTable } from '../string-table.js'

/** The objects of many images, in typed arrays that the index cache and other threads can take as they are. */
export interface ObjectTable {
  /** Image i has the objects from `starts[i]` up to `starts[i + 1]`. */
  starts: Uint32Array
  /** The width and height that each image is declared to have, or zeros. */
  sizes: Uint32Array
  /** Left, top, right and bottom. */
  boxes: Float32Array | Float64Array
  labels: Int32Array
  /** Whether each is a crowd, or difficult. */
  flags: Uint8Array
}

/** What an annotation file of one image says. */
export interface Note {
  size?: [width: number, height: number]
  objects: { box: number[]; label: number; flag?: boolean }[]
  /** Why the file is malformed. */
  fault?: string
}

/** A split's samples, in order. */
export interface Samples {
  keys: StringTable
  /** Each one's own annotation file, or ''. */
  notes?: StringTable
}

export function samplesOf(keys: readonly string[], notes: ReadonlyMap<string, string>): Samples {
  return { keys: packStrings(keys), notes: packStrings(keys.map((key) => notes.get(key) ?? '')) }
}

export function packNotes(notes: readonly Note[]): ObjectTable {
  const starts = new Uint32Array(notes.length + 1)
  notes.forEach(({ objects }, at) => (starts[at + 1] = starts[at] + objects.length))
  const all = notes.flatMap(({ objects }) => objects)
  const boxes = new Float64Array(4 * all.length)
  all.forEach(({ box }, at) => boxes.set(box, 4 * at))
  return {
    starts,
    sizes: Uint32Array.from(notes.flatMap(({ size }) => size ?? [0, 0])),
    boxes,
    labels: Int32Array.from(all, ({ label }) => label),
    flags: Uint8Array.from(all, ({ flag }) => Number(flag ?? false)),
  }
}

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i

/** A finite number, which may be written as text. Anything else is NaN. */
export function numberOf(value: unknown): number {
  const number = typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : value
  return typeof number === 'number' && Number.isFinite(number) ? number : NaN
}

/** Many tools write 0 or nothing for a size that they do not know. */
export function declaredSize(width: unknown, height: unknown): Note['size'] {
  const size: Note['size'] = [numberOf(width), numberOf(height)]
  return size.every((side) => side >= 1 && side < 2 ** 32) ? size : undefined
}
