import type { Value } from '../../dataset/sample.js'

export interface ListShape {
  /** Null where rows differ. */
  sizes: (number | null)[]
  /** False while every list has been empty, so that more axes may lie below the last. */
  complete: boolean
}

/** The shape of nested lists, or undefined when they are ragged. Visits the elements in order. */
export function shapeOfList(list: Value[], visit: (element: Value) => unknown): ListShape | undefined {
  const sizes: number[] = []
  for (let inner: Value | undefined = list; Array.isArray(inner); inner = inner[0]) sizes.push(inner.length)
  const walk = (items: Value[], axis: number): boolean => {
    if (items.length !== sizes[axis]) return false
    const last = axis === sizes.length - 1
    for (const item of items) {
      if (Array.isArray(item) ? last || !walk(item, axis + 1) : !last) return false
      if (last) visit(item)
    }
    return true
  }
  return walk(list, 0) ? { sizes, complete: sizes.at(-1) !== 0 } : undefined
}

/** The shape that covers both, or undefined when their numbers of axes differ. */
export function mergeShapes(a: ListShape, b: ListShape): ListShape | undefined {
  const [short, long] = a.sizes.length <= b.sizes.length ? [a, b] : [b, a]
  const sameDepth = short.sizes.length === long.sizes.length
  if (short.complete && !sameDepth) return undefined
  const sizes = long.sizes.map((size, axis) => (axis >= short.sizes.length || short.sizes[axis] === size ? size : null))
  return { sizes, complete: long.complete || short.complete }
}
