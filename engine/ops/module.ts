import type { Value } from '../dataset/sample.js'
import { fromUser, importFunction } from '../dataset/user-module.js'
import type { Generator } from '../sampling/generator.js'
import { Tensor } from '../tensor/tensor.js'
import type { Op, Working } from './pipeline/op.js'
import { Picture } from './picture/picture.js'

/** The sample's seeded generator. Called, it gives `torch.rand(1)`. */
export type Random = (() => number) & Pick<Generator, 'float' | 'double' | 'uniform' | 'below' | 'permutation'>

export interface TransformContext {
  index: number
  epoch: number
  field: string
  random: Random
  /** The op's `options`. */
  options: unknown
}

/** The default export of a `module` op. The value is the module's own copy, which it may change. */
export type Transform = (value: Value, context: TransformContext) => unknown

/** A value as the user's code gets it: its own to change, with bytes as Buffers, so that they come back as bytes. */
export function ownCopy(value: Working): Value {
  if (value instanceof Picture) return value.toTensor()
  if (value instanceof Tensor) return value.clone()
  if (value instanceof Uint8Array) return Buffer.from(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(ownCopy)
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, ownCopy(inner)]))
}

function callable(generator: Generator): Random {
  return Object.assign(() => generator.float(), {
    float: generator.float.bind(generator),
    double: generator.double.bind(generator),
    uniform: generator.uniform.bind(generator),
    below: generator.below.bind(generator),
    permutation: generator.permutation.bind(generator),
  })
}

export const module: Op<'module'> = {
  takes: 'anything',
  output: (_, field) => ({ ...field, kind: field.kind === 'image' ? 'image' : 'any', opaque: true }),
  async create({ path, options }) {
    const transform = await importFunction<Transform>(path, 'transform')
    return async (value, { index, epoch, field, random }) =>
      fromUser(await transform(ownCopy(value), { index, epoch, field, options, random: callable(random) }))
  },
}
