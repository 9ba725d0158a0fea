import { call, Code, dictionary } from '../../codegen/literals.js'
import { bound } from '../../codegen/python-code.js'
import type { MixingPlan } from '../../ops/batch/plan.js'
import type { BatchOp } from '../../ops/batch/schema.js'

function torchForm(config: BatchOp): Code {
  const name = `v2.${config.op.replace(/^./, (letter) => letter.toUpperCase())}`
  if ('transforms' in config) return call(name, [config.transforms.map(torchForm)], { p: config.p })
  // torchvision cannot draw from an alpha that is an int.
  const alpha = Number.isInteger(config.alpha) ? new Code(config.alpha.toFixed(1)) : config.alpha
  return bound('mixing.on_fields', { op: call(name, [], { alpha }) })
}

/** A split's `batch_transforms`. */
export function mixingStep({ ops, images, labels }: MixingPlan): Code {
  return bound('mixing.mix', {
    op: call('v2.Compose', [ops.map(torchForm)]),
    images,
    labels: dictionary(labels.map(({ name, isDense, classes }) => [name, isDense ? null : classes!])),
  })
}
