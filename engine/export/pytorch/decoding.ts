import type { Code } from '../../codegen/literals.js'
import { bound, torchDtype } from '../../codegen/python-code.js'
import type { DecodeConfig } from '../../dataset/options.js'
import type { Field } from '../../dataset/sample.js'

/** The step that decodes a field's files, given as `decodedField` leaves it. It gives a Pillow image or a tensor. */
export function decodingStep(field: Field, { grey16 }: DecodeConfig): { step: Code; pillow: boolean } {
  const { kind, dtype, shape, mask, upright, sampleRate } = field
  if (kind === 'audio') return { step: bound('media.decode_wav', { sample_rate: sampleRate }), pillow: false }
  const deep = dtype === 'uint16'
  if (mask && shape[0] === 1) {
    return { step: bound('media.decode_mask', { upright, dtype: deep ? torchDtype(dtype) : undefined }), pillow: false }
  }
  if (deep) return { step: bound('media.decode_grey16', { upright }), pillow: false }
  return { step: bound('media.decode_rgb', { upright, scale_grey16: grey16 === 'scale' || undefined }), pillow: true }
}
