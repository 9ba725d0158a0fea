import { isMask } from '../../dataset/sample.js'
import { toBatchscopeError } from '../../errors/errors.js'
import { mayHavePixels } from '../../ops/pipeline/masks.js'
import { planFields } from '../../ops/pipeline/plan.js'
import { madeFields, type OpConfig } from '../../ops/registry.js'
import { columnsOf } from '../../ops/text/plan.js'
import type { OpenDataset } from './workspace.js'

/** Whether a field of the split on view takes these ops. A question that they raise about `follow` is no refusal. */
export function fitsOps({ description, settings }: OpenDataset, name: string, ops: OpConfig[]): boolean {
  // Only fields with pixels or objects bear on each other, and a table may have thousands of others.
  const fields = [...description.fields, ...madeFields(description.fields, { [name]: ops })].filter(
    (field) => field.name === name || field.objects !== undefined || mayHavePixels(field),
  )
  const isKept = (other: string): boolean => fields.some((field) => field.name === other)
  const others = Object.entries(settings.transforms).filter(([other]) => other !== name && isKept(other))
  try {
    const columns = columnsOf(name, ops, description.fields)
    planFields([...new Set([...fields, ...columns])], {
      ...settings,
      transforms: Object.fromEntries([[name, ops], ...others]),
    })
    return true
  } catch (error) {
    const { path = '' } = toBatchscopeError(error).details
    const leavesItsImage =
      path === `follow.${name}` && fields.some((field) => field.name === name && isMask(field, settings.decode))
    return !leavesItsImage && !path.startsWith(`transforms.${name}[`)
  }
}
