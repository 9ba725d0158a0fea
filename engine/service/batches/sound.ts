import { BatchscopeError } from '../../errors/errors.js'
import { audioPreview } from '../../inspect/preview/audio.js'
import type { Preview, TensorPreview } from '../../inspect/preview/preview-types.js'
import { host } from '../../ops/host/host.js'
import { cutAlong } from '../../ops/pad-or-trim.js'
import type { OutputField, Spectrogram } from '../../ops/pipeline/op.js'
import { integerRange, isInteger } from '../../tensor/dtype.js'
import { finiteRange, numbersOf } from '../../tensor/numbers.js'
import type { Tensor } from '../../tensor/tensor.js'

/** Strips of sound are this much wider than a picture. */
const WIDENING = 2

export function noSound(field: string): BatchscopeError {
  return new BatchscopeError('VALUE_MISSING', `The batch holds no sound for that sample in field "${field}".`, {
    field,
  })
}

export function withoutPadding(sample: Tensor, mask?: Tensor): Tensor {
  if (mask?.shape.length !== 1) return sample
  const start = Math.max(0, mask.bytes.indexOf(1))
  return cutAlong(sample, { axis: -1, start, length: mask.bytes.lastIndexOf(1) + 1 - start, value: 0 }, host)
}

/** A waveform from −1 to 1 again, after a cast to PCM's integers or a `normalize`. */
export function toFullScale(waveform: Tensor, { normalized }: OutputField): Tensor {
  if (!normalized && !isInteger(waveform.dtype)) return waveform
  const floats = waveform.cast('float32')
  const peak = (): number => Math.max(1, ...(finiteRange(floats.data) ?? []).map(Math.abs))
  const scale = normalized ? peak() : integerRange(waveform.dtype)[1]
  floats.data.set(floats.data.map((sample) => sample / scale))
  return floats
}

function spectrogramPreview(sample: Tensor, field: OutputField, mask: Tensor | undefined, side: number): TensorPreview {
  const { dtype, shape } = sample
  const { hopLength, fMin, fMax, power } = field.spectrogram as Spectrogram
  const unit = field.normalized ? 'normalized' : power === undefined ? 'decibels' : 'power'
  const shown = (value: number): number =>
    unit === 'power' ? (20 / power!) * Math.log10(Math.max(value, 1e-10)) : value
  const values = numbersOf(sample)
  const [bands, columns] = shape.slice(-2)
  const rows = sample.size / columns
  const [width, height] = [Math.min(columns, WIDENING * side), Math.min(rows, side)]
  const heat = new Float32Array(width * height).map((_zero, at) => {
    const row = Math.floor((Math.floor(at / width) * rows) / height)
    const flipped = row + bands - 1 - 2 * (row % bands)
    return shown(values[flipped * columns + Math.floor(((at % width) * columns) / width)])
  })
  const range = finiteRange(numbersOf(withoutPadding(sample, mask)))?.map(shown) as TensorPreview['range']
  const spectrogram = { seconds: (columns * hopLength) / field.sampleRate!, fMin, fMax, unit } as const
  return { kind: 'tensor', dtype, shape, heat: { width, height, values: heat }, range, corner: [], spectrogram }
}

/** One sample of a batch's field of sound, given as its ops leave it. */
export function soundPreview(sample: Tensor, field: OutputField, mask: Tensor | undefined, side: number): Preview {
  if (field.spectrogram) return spectrogramPreview(sample, field, mask, side)
  return { ...audioPreview(toFullScale(sample, field), WIDENING * side, field.sampleRate), dtype: sample.dtype }
}
