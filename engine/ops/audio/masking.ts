import type { z } from 'zod'
import { bound, unless } from '../../codegen/python-code.js'
import type { Tensor } from '../../tensor/tensor.js'
import { fillBox } from '../picture/fill-box.js'
import { defineOp, misfit, opError, type Apply, type OutputField, type TorchForm } from '../pipeline/op.js'
import type { SchemaKit } from '../pipeline/schema-kit.js'

const { fround, trunc } = Math

interface Masking {
  /** Frequency or time. */
  axis: -2 | -1
  widest: number
  iidMasks: boolean
  maskValue: number
  p?: number
}

const TOO_FLAT = 'it needs a spectrogram, with frequency and time as its last two axes.\nPut it after "melSpectrogram".'

function shared({ z }: SchemaKit): { iidMasks: z.ZodDefault<z.ZodBoolean>; maskValue: z.ZodDefault<z.ZodNumber> } {
  return {
    iidMasks: z.boolean().default(false).describe('Draws a mask for each channel, in place of one for all.'),
    maskValue: z.number().default(0).describe('What the masked values become.'),
  }
}

function checkAxes({ shape, opaque }: OutputField): void {
  if (shape.length < 2 && !opaque) throw opError(TOO_FLAT)
}

/** With torchaudio's draws: every mask's width, and then every mask's start. */
function masker({ axis, widest: asked, iidMasks, maskValue, p = 1 }: Masking): Apply<Tensor> {
  return (given, { random }) => {
    if (given.shape.length < 2) throw misfit(TOO_FLAT)
    const [height, width] = given.shape.slice(-2)
    const length = axis === -1 ? width : height
    const widest = p === 1 ? asked : Math.min(asked, trunc(length * p))
    if (widest < 1) return given
    const masks = iidMasks ? given.shape.slice(0, -2).reduce((count, side) => count * side, 1) : 1
    const result = given.clone()
    const sizes = Array.from({ length: masks }, () => fround(random.float() * widest))
    sizes.forEach((size, at) => {
      const start = trunc(fround(random.float() * fround(length - size)))
      const [from, to] = [Math.max(0, start), Math.min(length, start + trunc(size))]
      if (from >= to) return
      const planes = masks === 1 ? result : result.reshape([masks, height, width]).row(at)
      const band = axis === -1 ? { left: from, width: to - from } : { top: from, height: to - from }
      fillBox(planes, { left: 0, top: 0, width, height, ...band }, [maskValue])
    })
    return result
  }
}

function torchForm({ axis, widest, iidMasks, maskValue, p = 1 }: Masking): TorchForm {
  const optional = { iid_masks: unless(iidMasks, false), p: unless(p, 1), mask_value: unless(maskValue, 0) }
  return { on: 'value', code: bound('audio.mask_band', { axis, mask_param: widest, ...optional }) }
}

export const timeMasking = defineOp({
  schema: (kit) =>
    kit.z.strictObject({
      op: kit.z.literal('timeMasking'),
      timeMaskParam: kit.z.int().min(0).describe('The mask covers fewer columns than this.'),
      p: kit.z.number().min(0).max(1).default(1).describe('The largest share of the columns that it may cover.'),
      ...shared(kit),
    }),
  takes: 'numbers',
  spoilsMasks: true,
  check: checkAxes,
  create: (config) => masker({ ...config, axis: -1, widest: config.timeMaskParam }),
  fixed: () => [],
  torch: (config) => torchForm({ ...config, axis: -1, widest: config.timeMaskParam }),
  start: () => ({ timeMaskParam: 20 }),
  place: 'finishing',
})

export const frequencyMasking = defineOp({
  schema: (kit) =>
    kit.z.strictObject({
      op: kit.z.literal('frequencyMasking'),
      freqMaskParam: kit.z.int().min(0).describe('The mask covers fewer bands than this.'),
      ...shared(kit),
    }),
  takes: 'numbers',
  spoilsMasks: true,
  check(field) {
    // It would silence whole channels of a waveform.
    if (field.kind === 'audio' && !field.spectrogram) throw opError(TOO_FLAT)
    checkAxes(field)
  },
  create: (config) => masker({ ...config, axis: -2, widest: config.freqMaskParam }),
  fixed: () => [],
  torch: (config) => torchForm({ ...config, axis: -2, widest: config.freqMaskParam }),
  start: () => ({ freqMaskParam: 15 }),
  place: 'finishing',
})
