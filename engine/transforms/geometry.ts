export type Filter = 'bilinear' | 'bicubic' | 'nearest'

/** What happens along one axis of an image: take a window, resample it, then pick positions from the result. */
export interface Axis {
  /** The window in the source. */
  start: number
  length: number
  /** The window's length after resampling. Equal to `length` when it is not resampled. */
  resized: number
  filter: Filter
  /** For each output position, the resampled position that it shows, or −1 for zero padding. Null picks all, in order. */
  picks: Int32Array | null
}

/** Any chain of crop, one resize, flip and padding, ready to be rendered in a single pass. */
export interface Geometry {
  x: Axis
  y: Axis
}

export function wholeAxis(length: number): Axis {
  return { start: 0, length, resized: length, filter: 'nearest', picks: null }
}

export function outputLength({ picks, resized }: Axis): number {
  return picks ? picks.length : resized
}
