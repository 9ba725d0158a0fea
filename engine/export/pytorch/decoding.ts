import type { Code } from '../../codegen/literals.js'
import { bound, torchDtype } from '../../codegen/python-code.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { takesAnyRate } from '../../ops/audio/rates.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'

/** The step that decodes a field's files. It gives a Pillow image or a tensor. */
export function decodingStep({ input, ops }: FieldPlan, { grey16 }: DecodeConfig): { step: Code; pillow: boolean } {
  const { kind, dtype, shape, mask, colours, upright, sampleRate } = input
  if (kind === 'audio') {
    const step = takesAnyRate(ops.map(({ config }) => config))
      ? bound('clips.decode')
      : bound('clips.decode_at', { sample_rate: sampleRate })
    return { step, pillow: false }
  }
  const deep = dtype === 'uint16'
  if (mask && colours) return { step: bound('media.decode_colour_mask', { colours, upright }), pillow: false }
  if (mask && shape[0] === 1) {
    return { step: bound('media.decode_mask', { upright, dtype: deep ? torchDtype(dtype) : undefined }), pillow: false }
  }
  if (deep) return { step: bound('media.decode_grey16', { upright }), pillow: false }
  return { step: bound('media.decode_rgb', { upright, scale_grey16: grey16 === 'scale' || undefined }), pillow: true }
}
