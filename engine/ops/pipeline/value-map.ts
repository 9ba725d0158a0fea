import type { Field } from '../../dataset/sample.js'
import type { Affine } from '../kernels/render.js'
import { flatten } from './nesting.js'
import type { OutputField } from './op.js'
import { opFor, type OpConfig } from '../registry.js'

/** What `ops` together do to each channel's values. Undefined when the user's own code is among them. */
export function valueMap(ops: readonly OpConfig[], start: Field, channels: number): Affine | undefined {
  let field: OutputField = start
  let total: Affine = { scale: Array<number>(channels).fill(1), bias: Array<number>(channels).fill(0) }
  for (const config of flatten(ops, start.name)) {
    const op = opFor(config)
    const step = op.affine?.(config, field, channels)
    if (step) {
      total = {
        scale: total.scale.map((scale, at) => scale * step.scale[at]),
        bias: total.bias.map((bias, at) => bias * step.scale[at] + step.bias[at]),
      }
    }
    field = op.output?.(config, field) ?? field
    if (field.opaque) return undefined
  }
  return total
}
