export const LONGEST_SIDE = 16_384

export type Filter = 'bilinear' | 'bicubic' | 'nearest'
/** `corner` is torch's nearest, which takes the pixel under each one's top left corner and not under its centre. */
export type ResizeFilter = Filter | 'corner'

/** What happens along one axis of an image: take a window, resample it, then pick positions from the result. */
export interface Axis {
  /** The window in the source. */
  start: number
  length: number
  /** The window's length after resampling. Equal to `length` when it is not resampled. */
  resized: number
  filter: ResizeFilter
  /** For each output position, the resampled position that it shows, or −1 for zero padding. Null picks all, in order. */
  picks: number[] | null
}

/** Any chain of crop, one resize, flip and padding, ready to be rendered in a single pass. */
export interface Geometry {
  x: Axis
  y: Axis
}

/** A spread would give the copy a hidden class of its own, and have V8 compile its users again. */
export function changedAxis(axis: Axis, change: Partial<Axis>): Axis {
  const { start = axis.start, length = axis.length, resized = axis.resized, filter = axis.filter } = change
  return { start, length, resized, filter, picks: change.picks ?? axis.picks }
}

export function wholeAxis(length: number): Axis {
  return { start: 0, length, resized: length, filter: 'nearest', picks: null }
}

export function outputLength({ picks, resized }: Axis): number {
  return picks ? picks.length : resized
}

/** Whether the axis leaves a source of this length as it is. */
export function isWhole(axis: Axis, sourceLength: number): boolean {
  return axis.length === sourceLength && isWindow(axis)
}

/** Whether the axis only crops so far, so that a resize can still join it. */
export function isWindow({ length, resized, picks }: Axis): boolean {
  return length === resized && !picks
}

export type PaddingMode = 'constant' | 'edge' | 'reflect' | 'symmetric'

function pick(axis: Axis, count: number, choose: (position: number) => number): Axis {
  // A typed array takes longer to make and free than a small image's positions take to fill.
  const picks = new Array<number>(count)
  for (let position = 0; position < count; position++) {
    const chosen = choose(position)
    picks[position] = chosen < 0 || !axis.picks ? chosen : axis.picks[chosen]
  }
  return changedAxis(axis, { picks })
}

function padded(position: number, length: number, mode: PaddingMode): number {
  if (position >= 0 && position < length) return position
  if (mode === 'constant') return -1
  if (mode === 'edge' || length === 1) return position < 0 ? 0 : length - 1
  const period = mode === 'reflect' ? 2 * length - 2 : 2 * length
  const phase = ((position % period) + period) % period
  return phase < length ? phase : period - phase - (mode === 'reflect' ? 0 : 1)
}

/** Takes `length` positions from `start`. Those outside the axis are padding. */
export function cropAxis(axis: Axis, start: number, length: number, mode: PaddingMode): Axis {
  const available = outputLength(axis)
  if (start === 0 && length === available) return axis
  if (isWindow(axis) && start >= 0 && start + length <= available) {
    return changedAxis(axis, { start: axis.start + start, length, resized: length })
  }
  return pick(axis, length, (position) => padded(start + position, available, mode))
}

export function flipAxis(axis: Axis): Axis {
  const length = outputLength(axis)
  return pick(axis, length, (position) => length - 1 - position)
}
