import type { DecodeConfig } from '../dataset/options.js'
import { Encoded, type Field, type RawValue, type Value } from '../dataset/sample.js'
import type { Clip } from '../tensor/clip.js'
import { Tensor } from '../tensor/tensor.js'
import type { AudioFile } from './audio/file.js'
import { imageOptions } from './field.js'
import { decodeImage } from './image.js'
import { hasEightBits, type DecodedImage } from './raster.js'

/** A `[C, H, W]` tensor with memory of its own. */
export function imageToTensor(image: DecodedImage): Tensor {
  const { width, height, channels, pixels } = image
  const tensor = Tensor.zeros(hasEightBits(image) ? 'uint8' : 'uint16', [channels, height, width])
  const planes = tensor.data
  const area = width * height
  if (channels === 1) {
    planes.set(pixels.subarray(0, area))
    return tensor
  }
  for (let from = 0, to = 0; to < area; to++) {
    planes[to] = pixels[from++]
    planes[to + area] = pixels[from++]
    planes[to + 2 * area] = pixels[from++]
  }
  return tensor
}

let audio: Promise<{ openAudio(bytes: Uint8Array): AudioFile }> | undefined

/** Checks a file's structure. Threads that meet no audio never load the code for it. */
export async function openClip(bytes: Uint8Array): Promise<AudioFile> {
  return (await (audio ??= import('./audio/open.js'))).openAudio(bytes)
}

export async function decodeClip(bytes: Uint8Array): Promise<Clip> {
  return (await openClip(bytes)).decode()
}

export function isAudioFile(raw: unknown): raw is Encoded & { media: 'audio' } {
  return raw instanceof Encoded && raw.media === 'audio'
}

/** Turns an image file into a tensor, at its own bit depth. Any other value is returned as it is. */
export function decodePicture(raw: RawValue, field: Field, decode: DecodeConfig): Value {
  return raw instanceof Encoded ? imageToTensor(decodeImage(raw.bytes, imageOptions(field, decode))) : raw
}

/** `decodePicture`, for audio files too, which keep their own rate. */
export function decodeValue(raw: RawValue, field: Field, decode: DecodeConfig): Value | Promise<Value> {
  return isAudioFile(raw) ? decodeClip(raw.bytes) : decodePicture(raw, field, decode)
}
