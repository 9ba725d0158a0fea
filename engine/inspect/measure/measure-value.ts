import { isScalar } from '../../collate/scalar.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { openAudio } from '../../media/audio/open.js'
import { imageOptions } from '../../media/field.js'
import { probeImage } from '../../media/image.js'
import { Clip } from '../../tensor/clip.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Measure } from '../query/query-types.js'

export type Measured = Partial<Record<Measure, number | bigint>>

function codePointCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0)
}

/** Everything that can be measured about a value without decoding more than a header. */
export function measureValue(value: RawValue, field: Field, decode: DecodeConfig): Measured {
  if (value === null) return {}
  if (isScalar(value)) return { value: typeof value === 'boolean' ? Number(value) : value }
  if (typeof value === 'string')
    return field.spells === 'decimal' ? { value: Number(value) } : { length: codePointCount(value) }
  if (value instanceof Encoded) {
    if (value.media === 'image') {
      const { width, height } = probeImage(value.bytes, imageOptions(field, decode).exif)
      return { width, height }
    }
    const { frames, sampleRate } = openAudio(value.bytes)
    return { length: frames, seconds: frames / sampleRate }
  }
  if (value instanceof Clip) return { length: value.shape[1], seconds: value.shape[1] / value.sampleRate }
  if (value instanceof Tensor) {
    if (field.view?.channelsLast) return { width: value.shape[1], height: value.shape[0] }
    if (field.kind === 'image') return { width: value.shape.at(-1), height: value.shape.at(-2) }
    return { length: value.shape.at(field.kind === 'audio' ? -1 : Math.max(0, field.shape.indexOf(null))) }
  }
  return { length: value instanceof Uint8Array || Array.isArray(value) ? value.length : Object.keys(value).length }
}
