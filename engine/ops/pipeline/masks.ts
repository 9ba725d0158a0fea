import type { DecodeConfig } from '../../dataset/options.js'
import { isMask, namedAsMask, type Field } from '../../dataset/sample.js'
import { isInteger } from '../../tensor/dtype.js'
import { sameShape } from '../../tensor/shape.js'
import { opFor, type OpConfig } from '../registry.js'

/** A field, with the ops that the config gives it. */
export interface Configured {
  field: Field
  configs: readonly OpConfig[]
}

/** No picture is stored in these. */
const ID_DTYPES: Field['dtype'][] = ['bool', 'int32', 'int64']

export function geometryOf({ configs }: Configured): OpConfig[] {
  return configs.filter((config) => opFor(config).geometry)
}

export function mayHavePixels({ kind, shape, objects }: Field): boolean {
  if (objects) return false
  return kind === 'image' || kind === 'any' || (kind === 'tensor' && (shape.length === 2 || shape.length === 3))
}

/** Whether both are known to have the same height and width. */
export function sameSides(one: Field, other: Field): boolean {
  const sides = one.shape.slice(-2)
  return sides.length === 2 && !sides.includes(null) && sameShape(sides, other.shape.slice(-2))
}

/** Formats know which images are masks. An array has only its name, dtype and size to show it. */
export function holdsMask(one: Configured, all: Configured[], decode: DecodeConfig): boolean {
  const { field, configs } = one
  if (field.kind === 'image') return isMask(field, decode)
  if (!mayHavePixels(field)) return field.objects?.holds === 'masks'
  if (decode.indices) return decode.indices.includes(field.name)
  if (typeof field.mask === 'boolean') return field.mask
  if (namedAsMask(field.name)) {
    // Names such as "label" are given to measurements too.
    const measured = field.dtype?.includes('float') ?? configs.some((config) => opFor(config).spoilsMasks)
    return !measured || /mask/i.test(field.name)
  }
  const planes = ({ shape }: Field): number | null => (shape.length === 2 ? 1 : shape[0])
  // A target of small integers may be a picture too, but then it is stored as its input is.
  const isTarget =
    /^(y|targets?)$/i.test(field.name) &&
    isInteger(field.dtype) &&
    planes(field) === 1 &&
    !configs.some((config) => opFor(config).spoilsMasks)
  const isPicture = (other: Configured): boolean =>
    (other.field.dtype !== field.dtype || planes(other.field) !== planes(field)) &&
    !ID_DTYPES.includes(other.field.dtype) &&
    [...geometryOf(one), ...geometryOf(other)].length > 0 &&
    sameSides(field, other.field)
  return (isTarget || ID_DTYPES.includes(field.dtype)) && all.some(isPicture)
}
