import { namedAsMask, type Field, type Normalisation, type Sample, type Value } from '../dataset/sample.js'
import { isFloat, isInteger } from '../tensor/dtype.js'
import { finiteRange, numbersOf } from '../tensor/numbers.js'
import { Tensor } from '../tensor/tensor.js'
import { levelsOf, planar } from './pictures.js'
import { unwrapped } from './values.js'

export interface Hints {
  /** Class names by field. Those under '' name no field. */
  classes?: Record<string, string[]>
  /** What the Normalize transforms do. */
  normalisations: Normalisation[]
}

const LABEL_NAME = /^(labels?|class|target|category|y)$/i
const MOST_CLASSES = 100_000
/** Below this, an array of floats is more likely features than a picture. */
const LEAST_SIDE = 8

function shapeOf(tensors: Tensor[]): Field['shape'] {
  return tensors[0].shape.map((size, axis) => (tensors.every(({ shape }) => shape[axis] === size) ? size : null))
}

/** Undefined for what is no picture. */
function layoutOf({ dtype, shape, size }: Tensor): 'first' | 'last' | undefined {
  const least = dtype === 'uint8' && shape.length === 3 ? 1 : LEAST_SIDE
  const fits = (channels: number, ...sides: number[]): boolean =>
    (channels === 1 || channels === 3 || (channels === 4 && dtype === 'uint8')) && Math.min(...sides) >= least
  if (size === 0) return undefined
  if (shape.length === 2) return dtype === 'uint8' && fits(1, ...shape) ? 'first' : undefined
  if (shape.length !== 3) return undefined
  return fits(shape[0], shape[1], shape[2]) ? 'first' : fits(shape[2], shape[0], shape[1]) ? 'last' : undefined
}

/** The first that turns the values back into a picture's, where they are not a picture's already. */
function undoing(tensors: Tensor[], normalisations: Normalisation[]): Normalisation | undefined {
  const within = (values: ArrayLike<number>, slack: number): boolean => {
    const [low, high] = finiteRange(values) ?? [0, 0]
    return low >= -slack && high <= 1 + slack
  }
  if (!isFloat(tensors[0].dtype) || tensors.every((tensor) => within(numbersOf(tensor), 0))) return undefined
  // Noise and erasing after Normalize go past the range.
  const slacks = [0.01, 1]
  return slacks
    .flatMap((slack) => normalisations.filter((each) => tensors.every((one) => within(levelsOf(one, each), slack))))
    .at(0)
}

function tensorField(name: string, tensors: Tensor[], { normalisations }: Hints): Field {
  const [{ dtype }] = tensors
  const field: Field = { name, kind: 'tensor', dtype, shape: shapeOf(tensors) }
  const layout = layoutOf(tensors[0])
  if (!layout || tensors.some((tensor) => layoutOf(tensor) !== layout)) {
    // The next sample may have another number of boxes, whatever these have.
    return /box/i.test(name) && field.shape.length === 2 ? { ...field, shape: field.shape.with(0, null) } : field
  }
  const image: Field = { ...field, kind: 'image', view: { channelsLast: layout === 'last' } }
  const planes = tensors.map((tensor) => planar(tensor, image))
  return { ...image, view: { ...image.view, normalisation: undoing(planes, normalisations) } }
}

/** What a field is, going by some of its values. */
export function fieldOf(name: string, given: Value[], hints: Hints): Field {
  const present = given.filter((value) => value !== null)
  const values = present.map(unwrapped)
  const all = (type: string): boolean => values.every((value) => typeof value === type)
  const [first] = present
  const plain = (kind: Field['kind'], dtype: Field['dtype']): Field => ({ name, kind, dtype, shape: [] })
  if (values.length === 0) return plain('any', null)
  if (all('string')) return plain('text', 'string')
  if (values.every((value) => value instanceof Uint8Array)) return plain('bytes', 'bytes')
  if (all('bigint') || all('boolean') || all('number')) {
    const dtype = first instanceof Tensor ? first.dtype : all('bigint') ? 'int64' : all('boolean') ? 'bool' : 'float64'
    return plain('number', dtype)
  }
  const isLike = (value: Value): value is Tensor =>
    value instanceof Tensor &&
    first instanceof Tensor &&
    value.dtype === first.dtype &&
    value.shape.length === first.shape.length
  if (values.every(isLike)) return tensorField(name, values, hints)
  return plain(values.every((value) => typeof value === 'object' && !(value instanceof Tensor)) ? 'json' : 'any', null)
}

/** Whether it has a class for each pixel of `image`. */
function isMaskOf(image: Field, field: Field, samples: Sample[]): boolean {
  if (field === image || !isInteger(field.dtype) || field.shape.length < 2) return false
  return samples.every(({ [image.name]: picture, [field.name]: mask }) => {
    if (!(picture instanceof Tensor && mask instanceof Tensor)) return true
    const [channels, ...sides] = planar(mask, field).shape
    if (channels !== 1 || String(sides) !== String(planar(picture, image).shape.slice(1))) return false
    // A grey picture uses many levels, and a mask few.
    return namedAsMask(field.name) || new Set(Array.from(numbersOf(mask))).size <= 32
  })
}

/** The fields of these samples, with their masks and labels told apart. */
export function fieldsOf(samples: Sample[], hints: Hints): Field[] {
  const column = (name: string): Value[] => samples.map((sample) => (Object.hasOwn(sample, name) ? sample[name] : null))
  const names = [...new Set(samples.flatMap((sample) => Object.keys(sample)))]
  const fields = names.map((name) => fieldOf(name, column(name), hints))
  const image = fields.find(({ kind }) => kind === 'image')
  return fields.map((field): Field => {
    const { name, kind, dtype } = field
    if (image && isMaskOf(image, field, samples))
      return { ...field, kind: 'image', mask: true, view: { ...field.view } }
    const named = Object.hasOwn(hints.classes ?? {}, name) ? hints.classes?.[name] : undefined
    if (kind !== 'number' || !isInteger(dtype) || !(named || name === '1' || LABEL_NAME.test(name))) return field
    const labels = column(name).map((value) => Number(unwrapped(value)))
    if (labels.some((label) => label < -1 || label >= MOST_CLASSES)) return field
    const classes = named ?? hints.classes?.['']
    return { ...field, kind: 'label', ...(classes && Math.max(...labels) < classes.length && { classes }) }
  })
}
