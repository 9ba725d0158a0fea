import { toBatchscopeError } from '../../errors/errors.js'
import { mixingError, type MixedLabel, type MixingPlan } from '../../ops/batch/plan.js'
import { MOST_CLASSES } from '../../ops/batch/schema.js'
import type { WorkOptions } from '../../runtime/task.js'
import { measureField, type Samples } from './measure-samples.js'

async function countClasses(field: string, samples: Samples, { signal }: WorkOptions): Promise<number> {
  const labels = await measureField({ ...samples, field, measure: 'weight' }, { signal }).catch((error: unknown) => {
    if (toBatchscopeError(error).details.index === undefined) throw error
    return undefined
  })
  const count = labels && Math.floor(labels.reduce((most, label) => Math.max(most, label), 0)) + 1
  if (count !== undefined && count <= MOST_CLASSES) return count
  throw mixingError(
    `need the number of classes, and not every sample has a class number in "${field}".\nSet "numClasses" on the op.`,
  )
}

/** Classes that have no names are those up to the highest label. */
export async function withClassesCounted(plan: MixingPlan, samples: Samples, work: WorkOptions): Promise<MixingPlan> {
  const counted = async (label: MixedLabel): Promise<MixedLabel> =>
    label.isDense || label.classes ? label : { ...label, classes: await countClasses(label.name, samples, work) }
  return { ...plan, labels: await Promise.all(plan.labels.map(counted)) }
}
