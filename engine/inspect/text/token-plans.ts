import type { Settings } from '../../config/schema.js'
import type { Field } from '../../dataset/sample.js'
import { toBatchscopeError } from '../../errors/errors.js'
import { planFields, type FieldPlan } from '../../ops/pipeline/plan.js'
import { madeFields, opFor, type OpConfig } from '../../ops/registry.js'
import { columnsOf } from '../../ops/text/plan.js'

/** The ops of each field that is tokenised, unless the user's own code has a part in that. */
export function tokenTransforms({ transforms }: Pick<Settings, 'transforms'>): [string, OpConfig[]][] {
  const rolesIn = (ops: OpConfig[]): unknown[] => ops.flatMap((config) => Object.values(opFor(config).paths ?? {}))
  return Object.entries(transforms).filter(
    ([, ops]) => rolesIn(ops).includes('tokenizer') && !rolesIn(ops).includes('module'),
  )
}

/** Plans each of those fields alone. One that a split does not fit, as when it lacks the answers, is left out. */
export function tokenPlans(fields: readonly Field[], settings: Settings): FieldPlan[] {
  return tokenTransforms(settings).flatMap(([name, ops]) => {
    const transforms = { [name]: ops }
    try {
      const own = [...fields, ...madeFields(fields, transforms)].filter((field) => field.name === name)
      const read = [...new Set([...own, ...columnsOf(name, ops, fields)])]
      const alone = { transforms, follow: {}, decode: { ...settings.decode, indices: [] }, collate: { kind: 'stack' } }
      return planFields(read, alone).filter(({ input }) => input.name === name)
    } catch (error) {
      if (toBatchscopeError(error).code === 'CONFIG_INVALID') return []
      throw error
    }
  })
}
