import type { Size } from '../../media/raster.js'
import type { Generator } from '../../sampling/generator.js'
import { roundHalfEven } from '../../tensor/half.js'
import type { Adjustment } from './adjustment.js'
import type { Sampling, Warp } from './step.js'
import { affineStep, rotationStep } from './warps.js'

const { fround } = Math

/** How far the strongest magnitude of each kind goes. */
export interface Space {
  shear: number
  /** In pixels, along a side of this length. */
  shift: (length: number) => number
  degrees: number
  enhance: number
  droppedBits: number
}

/** `torch.linspace(first, last, count)[at]`, which works from the nearer end. */
function between(first: number, last: number, count: number, at: number): number {
  const step = fround(fround(fround(last) - first) / (count - 1))
  return fround(at < count >> 1 ? first + step * at : fround(last) - step * (count - 1 - at))
}

// prettier-ignore
const KINDS = [
  'identity', 'shearX', 'shearY', 'translateX', 'translateY', 'rotate', 'brightness', 'saturation', 'contrast',
  'sharpness', 'posterize', 'solarize', 'autoContrast', 'equalize',
] as const

export interface Magnitudes {
  space: Space
  bins: number
  /** Asked only for a change that has a magnitude. */
  bin: () => number
}

/** One of the changes that RandAugment and TrivialAugment share, with torchvision's draws. Undefined for none. */
export function drawChange(
  size: Size,
  { space, bins, bin }: Magnitudes,
  sampling: Sampling,
  random: Generator,
): Warp | Adjustment | undefined {
  const signed = (most: number): number => between(0, most, bins, bin()) * (random.float() <= 0.5 ? -1 : 1)
  const slant = (): number => Math.atan(signed(space.shear)) * (180 / Math.PI)
  const shift = (length: number): number => Math.trunc(signed(space.shift(length)))
  const kind = KINDS[random.below(KINDS.length)]
  switch (kind) {
    case 'identity':
      return undefined
    case 'shearX':
      return affineStep(size, { shear: [slant(), 0], center: [0, 0] }, sampling)
    case 'shearY':
      return affineStep(size, { shear: [0, slant()], center: [0, 0] }, sampling)
    case 'translateX':
      return affineStep(size, { translate: [shift(size.width), 0] }, sampling)
    case 'translateY':
      return affineStep(size, { translate: [0, shift(size.height)] }, sampling)
    case 'rotate':
      return rotationStep(size, { angle: signed(space.degrees) }, sampling)
    case 'posterize':
      return { kind, bits: roundHalfEven(fround(8 - fround(bin() / fround((bins - 1) / space.droppedBits)))) }
    case 'solarize':
      return { kind, threshold: 255 * between(1, 0, bins, bin()) }
    case 'autoContrast':
    case 'equalize':
      return { kind }
    default:
      return { kind, factor: 1 + signed(space.enhance) }
  }
}
