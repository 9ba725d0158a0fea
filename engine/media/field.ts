import type { DecodeConfig } from '../dataset/options.js'
import { isMask, type Field } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { isFixedShape } from '../tensor/shape.js'
import type { ImageDecodeOptions } from './raster.js'

function channelsOf(field: Field, { indices, grey16 }: DecodeConfig, mask: boolean): Pick<Field, 'dtype' | 'shape'> {
  const { dtype, shape } = field
  if (shape.length !== 3) return field
  if (indices?.includes(field.name)) return { dtype, shape: shape.with(0, 1) }
  if (mask || (dtype === 'uint16' && grey16 === 'keep')) return field
  const isFromFiles = dtype === 'uint16' || (field.mask && !isFixedShape(shape))
  return isFromFiles ? { dtype: 'uint8', shape: shape.with(0, 3) } : field
}

/** The field as the config has it decoded. */
export function configuredField(field: Field, decode: DecodeConfig): Field {
  if (field.kind === 'audio') return decode.sampleRate ? { ...field, sampleRate: decode.sampleRate } : field
  if (field.kind !== 'image') return field
  const mask = isMask(field, decode)
  const { dtype, shape } = channelsOf(field, decode, mask)
  const configured: Field = { ...field, dtype, shape, mask: true, upright: true }
  if (!mask) delete configured.mask
  if (!turnsUpright(field, decode)) delete configured.upright
  return configured
}

/** `configuredField`, for a field that goes into batches and so must be known to be a mask or a picture. */
export function decodedField(field: Field, decode: DecodeConfig): Field {
  if (field.mask !== 'unsure' || decode.indices) return configuredField(field, decode)
  const name = JSON.stringify(field.name)
  throw new BatchscopeError(
    'FORMAT_AMBIGUOUS',
    `Field ${name} may hold masks or pictures: its name and its files do not settle which.\n` +
      `List the masks in "decode.indices": [${name}] if it holds class numbers, or [] if no field does.`,
    { field: field.name, path: 'decode.indices' },
  )
}

function turnsUpright({ upright }: Field, { exif }: DecodeConfig): boolean {
  return exif === 'apply' || (exif === 'auto' && upright === true)
}

export function imageOptions(field: Field, decode: DecodeConfig): ImageDecodeOptions {
  const { mask, upright, shape, colours } = configuredField(field, decode)
  const { jpeg, grey16 } = decode
  const indices = mask === true && shape[0] === 1
  return { jpeg, grey16, exif: upright ? 'apply' : 'ignore', indices, colours: indices ? colours : undefined }
}
