import { isDType, isFloat } from '../../tensor/dtype.js'
import type { Tensor } from '../../tensor/tensor.js'
import { misfit, opError, type OutputField } from '../pipeline/op.js'

function notFloats(dtype: string): string {
  return `it needs floats, and the field holds ${dtype}.\nPut it before "cast", or after a "normalize" that scales them.`
}

/** The field that an op on waveforms gives, if its shape stays. Time is the last axis. */
export function asWaveform(field: OutputField): OutputField {
  if (field.spectrogram) throw opError('it needs a waveform.\nPut it before "melSpectrogram".')
  return asFloats(field)
}

export function asFloats({ castFrom, ...field }: OutputField): OutputField {
  if (field.kind === 'image' || (field.shape.length === 0 && !field.opaque))
    throw opError('it needs sound, with time along the last axis.\nMove it to an audio field.')
  if (isDType(field.dtype) && !isFloat(field.dtype) && !field.opaque) throw opError(notFloats(field.dtype))
  return { ...field, dtype: 'float32' }
}

export function floatsOf(tensor: Tensor): Tensor<'float32'> {
  if (!isFloat(tensor.dtype)) throw misfit(notFloats(tensor.dtype))
  if (tensor.shape.length === 0)
    throw misfit('it needs sound, and the value is one number.\nMove it to an audio field.')
  return tensor.dtype === 'float32' ? (tensor as Tensor<'float32'>) : tensor.cast('float32')
}

/** `shape` with other axes in place of its time, whose length `lengthOf` gives where the old one is known. */
export function inTime(
  { shape, opaque }: OutputField,
  lengthOf: (frames: number) => number,
  ...before: number[]
): (number | null)[] {
  const frames = shape.at(-1) ?? null
  return opaque ? shape : [...shape.slice(0, -1), ...before, frames === null ? null : lengthOf(frames)]
}
