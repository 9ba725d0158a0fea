import { bound, torchDtype, unless } from '../codegen/python-code.js'
import { integerRange, isBool, isDType, isFloat, isInteger, type DType } from '../tensor/dtype.js'
import { elementReader } from '../tensor/elements.js'
import { roundHalfEven } from '../tensor/half.js'
import type { Tensor } from '../tensor/tensor.js'
import { defineOp, opError, type OutputField } from './pipeline/op.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const schema = ({ z }: SchemaKit) =>
  z.strictObject({
    op: z.literal('cast'),
    // prettier-ignore
    dtype: z.enum([
    'float32', 'float16', 'bfloat16', 'float64', 'int8', 'int16', 'int32', 'int64',
    'uint8', 'uint16', 'uint32', 'uint64', 'bool',
  ]),
    lossy: z.boolean().optional().describe('Lets values wrap around, overflow or drop to 0, as NumPy does.'),
  })

type Config = ConfigOf<typeof schema>

/** From these magnitudes on, a number rounds to infinity. */
const OVERFLOWS: Partial<Record<DType, number>> = {
  float16: 65_520,
  bfloat16: 2 ** 128 - 2 ** 119,
  float32: 2 ** 128 - 2 ** 103,
}

function refusal(problem: string, fix: string): Error {
  return opError(`${problem}.\n${fix}, or set "lossy": true on the cast.`)
}

function isUnitSound({ kind, dtype, castFrom, normalized, spectrogram }: OutputField): boolean {
  return kind === 'audio' && !spectrogram && !isInteger(castFrom ?? dtype) && !normalized
}

/** Whether it turns sound from −1 to 1 back into the integers of a PCM file, as soundfile reads them. */
function makesPcm({ dtype }: Config, field: OutputField): boolean {
  return isUnitSound(field) && (dtype === 'int16' || dtype === 'int32')
}

function toPcm(sound: Tensor, dtype: DType): Tensor {
  const [lowest, beyond] = integerRange(dtype)
  const scaled = sound.cast('float64')
  scaled.data.forEach((value, at, all) => {
    all[at] = Math.max(lowest, Math.min(beyond - 1, roundHalfEven(value * beyond)))
  })
  return scaled.cast(dtype)
}

/** Refuses values that `dtype` would turn into others. Rounding, and dropping the fraction of a large number, do not. */
function checkKept(given: Tensor, dtype: DType): void {
  const tensor = given.quantization ? given.dequantize() : given
  const overflow = OVERFLOWS[dtype] ?? Infinity
  const [lowest, beyond] = isInteger(dtype) ? integerRange(dtype) : [1 - overflow, overflow]
  const held = isInteger(tensor.dtype) ? integerRange(tensor.dtype) : undefined
  if (isBool(dtype) || tensor.dtype === dtype || (held && held[0] >= lowest && held[1] <= beyond)) return
  const read = elementReader(tensor.dtype, tensor.data)
  let [fractions, large] = [false, false]
  for (let at = 0, { size } = tensor; at < size; at++) {
    const stored = read(at)
    const value = typeof stored === 'bigint' ? stored : Math.trunc(Number(stored))
    if (typeof value === 'number' && !Number.isFinite(value)) continue
    if (value < lowest || value >= beyond) throw refusal(`${dtype} cannot hold ${stored}`, 'Choose a wider "dtype"')
    fractions ||= typeof stored === 'number' && stored !== value
    large ||= Math.abs(Number(stored)) > 1
  }
  if (isInteger(dtype) && fractions && !large && tensor.shape.length > 0) {
    throw refusal(`its values lie between −1 and 1, and ${dtype} would drop them to 0`, 'Scale them first')
  }
}

export const cast = defineOp({
  schema,
  takes: 'numbers',
  output(config, field) {
    const { dtype, lossy } = config
    const whole = isInteger(dtype) && !isInteger(field.dtype) && !lossy && !field.opaque
    if (whole && field.normalized) throw refusal(`${dtype} would destroy normalized values`, 'Choose a float "dtype"')
    if (whole && isUnitSound(field) && !makesPcm(config, field)) {
      throw refusal(`${dtype} would turn sound into zeros`, 'Set "dtype" to int16 or int32, which scale it')
    }
    const origin = field.castFrom ?? field.dtype
    const keepsRange = !field.opaque && isDType(origin) && !isBool(dtype) && (isFloat(dtype) || !isFloat(origin))
    return { ...field, dtype, castFrom: keepsRange ? origin : undefined }
  },
  create(config, field) {
    const { dtype, lossy } = config
    if (makesPcm(config, field)) return (sound) => toPcm(sound, dtype)
    return (tensor) => {
      if (!lossy) checkKept(tensor, dtype)
      return tensor.cast(dtype)
    }
  },
  onlyConverts: true,
  torch(config, field) {
    const dtype = torchDtype(config.dtype)
    const lossy = unless(config.lossy, false)
    return {
      on: 'value',
      code: makesPcm(config, field) ? bound('ops.to_pcm', { dtype }) : bound('ops.cast', { dtype, lossy }),
    }
  },
  place: 'finishing',
})
