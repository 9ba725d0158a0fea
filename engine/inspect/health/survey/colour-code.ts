import type { ColourMode, ImageHeader } from '../../../media/codec.js'

type Colour = Pick<ImageHeader, 'mode' | 'bitDepth'>

const MODES: readonly ColourMode[] = ['RGB', 'RGBA', 'grey', 'grey with alpha', 'palette', 'CMYK']

/** A colour mode and bit depth in one byte that is never 0. */
export function colourCode({ mode, bitDepth }: Colour): number {
  // A palette's depth only tells how many colours the picture needed.
  return MODES.indexOf(mode) * 32 + (mode === 'palette' ? 8 : bitDepth)
}

export function colourOf(code: number): Colour {
  return { mode: MODES[code >> 5], bitDepth: code & 31 }
}
