import type { Box, Size } from '../../media/raster.js'
import type { Filter, PaddingMode, ResizeFilter } from './geometry.js'
import type { Matrix } from './matrix.js'

/** How a warp makes up pixels. `fill` has one value, or one for each channel. */
export interface Sampling {
  filter: Filter
  fill: readonly number[]
}

export interface Warp extends Size, Sampling {
  kind: 'warp'
  /** Where each point of the result comes from, and where each point of the picture goes. */
  toSource: Matrix
  toTarget: Matrix
}

/** Where it reaches outside the image it pads, in constant mode with `fill` or 0. */
export interface Window extends Box {
  kind: 'crop'
  mode: PaddingMode
  fill?: readonly number[]
  /** The objects whose boxes it empties, whether or not a part of them is inside. */
  loses?: number[]
}

/** One change of geometry. */
export type Step = Window | Warp | (Size & { kind: 'resize'; filter: ResizeFilter }) | { kind: 'flip'; axis: 'x' | 'y' }

export type Margins = [left: number, top: number, right: number, bottom: number]

export function padding(size: Size, margins: Margins, mode: PaddingMode, fill: readonly number[]): Window {
  const [left, top, right, bottom] = margins
  const [width, height] = [left + size.width + right, top + size.height + bottom]
  return { kind: 'crop', left: -left, top: -top, width, height, mode, fill }
}
