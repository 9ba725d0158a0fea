import type { Tensor } from '../../tensor/tensor.js'
import { opError } from '../pipeline/op.js'
import type { Picture } from './picture.js'

// The arithmetic here rounds as Pillow's does, so that an exported PyTorch loader gives the same levels.
const { fround } = Math

export type Planes = Uint8Array | Uint16Array

/** An image of one or three planes, which the caller may write to. */
export function ownLevels(picture: Picture): { image: Tensor<'uint8' | 'uint16'>; channels: number } {
  const image = picture.toTensor()
  if (image.dtype !== 'uint8' && image.dtype !== 'uint16')
    throw opError('it needs a uint8 or uint16 image.\nPut it before "normalize" and "cast".')
  if (picture.channels !== 1 && picture.channels !== 3)
    throw opError(`it needs 1 or 3 channels, not ${picture.channels}.`)
  return { image: image as Tensor<'uint8' | 'uint16'>, channels: picture.channels }
}

/** ITU-R 601 luma. A single plane is its own. */
export function luma(planes: Planes, channels: number): Planes {
  if (channels === 1) return planes
  const area = planes.length / 3
  const grey = planes.slice(0, area)
  for (let at = 0; at < area; at++) {
    grey[at] = (planes[at] * 19595 + planes[area + at] * 38470 + planes[2 * area + at] * 7471 + 0x8000) >>> 16
  }
  return grey
}

/** Moves each plane away from `base` by `factor`: 0 gives the base, and 1 changes nothing. */
export function blend(planes: Planes, base: Planes, factor: number): void {
  const white = 256 ** planes.BYTES_PER_ELEMENT - 1
  for (let start = 0; start < planes.length; start += base.length) {
    for (let at = 0; at < base.length; at++) {
      const level = fround(base[at] + fround(factor * (planes[start + at] - base[at])))
      planes[start + at] = level < 0 ? 0 : level > white ? white : level
    }
  }
}

/** Turns the hue of RGB planes by `shift` 255ths of the circle, through 8-bit HSV. */
export function turnHue(planes: Planes, shift: number): void {
  const area = planes.length / 3
  for (let at = 0; at < area; at++) {
    const red = planes[at]
    const green = planes[area + at]
    const blue = planes[2 * area + at]
    const value = Math.max(red, green, blue)
    const spread = value - Math.min(red, green, blue)
    if (spread === 0) continue
    const toRed = fround((value - red) / spread)
    const toGreen = fround((value - green) / spread)
    const toBlue = fround((value - blue) / spread)
    const sixths = fround(red === value ? toBlue - toGreen : green === value ? 2 + toRed - toBlue : 4 + toGreen - toRed)
    const turn = sixths / 6 + 1
    const hue = (Math.trunc(fround(turn - Math.floor(turn)) * 255) + shift) & 255
    const saturation = fround(Math.trunc(fround(spread / value) * 255) / 255)

    const sector = Math.floor((hue * 6) / 255)
    const within = fround((hue * 6) / 255 - sector)
    const low = Math.floor(value * (1 - saturation) + 0.5)
    const faded = sector % 2 === 1 ? fround(saturation * within) : saturation * (1 - within)
    const middle = Math.floor(value * (1 - faded) + 0.5)
    const side = sector % 6
    planes[at] = side === 0 || side === 5 ? value : side === 1 || side === 4 ? middle : low
    planes[area + at] = side === 1 || side === 2 ? value : side === 0 || side === 3 ? middle : low
    planes[2 * area + at] = side === 3 || side === 4 ? value : side === 2 || side === 5 ? middle : low
  }
}
