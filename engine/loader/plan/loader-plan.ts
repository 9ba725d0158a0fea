import type { Settings } from '../../config/schema.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { identity } from '../../sampling/generator.js'
import type { Ranks } from '../../sampling/ranks.js'
import type { Population } from '../../sampling/sampler.js'
import { checkCollections } from '../../storage/cache/collections.js'
import { planMixing, type MixingPlan } from '../../ops/batch/plan.js'
import { withCompanions } from '../../ops/objects/plan.js'
import { checkFieldName, planFields } from '../../ops/pipeline/plan.js'
import { madeFields } from '../../ops/registry.js'
import { layOutField, type FieldLayout } from './layout.js'
import type { RunOptions } from '../types.js'

/** Everything that decides a loader's batches, checked before anything starts. */
export interface LoaderPlan {
  /** With all its fields, which the sampler may read. */
  description: DatasetDescription
  /** The fields that are loaded, and any that are read only for their sake, in the order that they run. */
  fields: FieldLayout[]
  /** The names of those that are loaded, in the order that a batch lists them. */
  names: string[]
  mixing?: MixingPlan
  settings: Settings
  population: Population
  rank: number
  worldSize: number
  warnings: string[]
}

export interface Selection {
  fields?: string[]
  kept?: Uint32Array
  warnings?: string[]
}

export function checkWhole(name: string, value: number, minimum = 0): void {
  if (Number.isSafeInteger(value) && value >= minimum) return
  throw new BatchscopeError('USAGE', `${name} cannot be ${value}.\nGive a whole number from ${minimum}.`)
}

export function checkRanks({ rank, worldSize }: Ranks): void {
  checkWhole('The world size', worldSize, 1)
  checkWhole('The rank', rank)
  if (rank < worldSize) return
  throw new BatchscopeError(
    'USAGE',
    `Rank ${rank} is outside a world size of ${worldSize}.\nGive both, with the rank below the world size.`,
  )
}

export function selectFields({ fields }: DatasetDescription, names?: readonly string[]): Field[] {
  for (const name of names ?? []) checkFieldName(name, fields, 'dataset.fields')
  if (!names) return fields.filter(({ onRequest }) => !onRequest)
  return [...new Set(names)].map((name) => fields.find((field) => field.name === name)!)
}

export function planLoader(
  description: DatasetDescription,
  settings: Settings,
  options: RunOptions,
  selection: Selection = {},
): LoaderPlan {
  const { rank = 0, worldSize = 1 } = options
  checkRanks({ rank, worldSize })
  if (settings.collate.kind === 'module' && settings.collate.device === 'webgpu') {
    const message =
      'Invalid config: a collator module runs on the CPU.\nSet "collate.device" to "cpu", or use stack or pad.'
    throw new BatchscopeError('CONFIG_INVALID', message, { path: 'collate.device' })
  }
  const fields = [
    ...selectFields(description, selection.fields),
    ...madeFields(description.fields, settings.transforms),
  ]
  const names = fields.map(({ name }) => name)
  if (names.includes('__index__')) {
    const message =
      'The dataset has a field named "__index__", which batches use themselves.\nLeave it out with "dataset.fields".'
    throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.fields' })
  }
  const plans = planFields(withCompanions(fields, description.fields, settings), settings)
  const cacheWarning = settings.cache === 'shared' ? checkCollections().warning : undefined
  return {
    description,
    fields: plans.map((plan) =>
      names.includes(plan.input.name) ? layOutField(plan, settings.collate) : { ...plan, route: { kind: 'loose' } },
    ),
    names,
    mixing: planMixing(
      plans.filter(({ input }) => names.includes(input.name)),
      settings,
    ),
    settings,
    population: { kept: selection.kept ?? identity(description.length), blocks: description.blocks },
    rank,
    worldSize,
    warnings: (selection.warnings ?? []).concat(cacheWarning ?? []),
  }
}
