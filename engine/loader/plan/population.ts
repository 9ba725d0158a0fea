import type { Settings } from '../../config/schema.js'
import { openReader } from '../../dataset/description.js'
import { formatCount, plural } from '../../errors/wording.js'
import { invalid } from '../../ops/pipeline/invalid.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { isSequence } from '../../ops/text/plan.js'
import type { WorkOptions } from '../../runtime/task.js'
import { packRows } from '../../sampling/packs.js'
import { measureOf } from '../../sampling/registry.js'
import type { Population } from '../../sampling/sampler.js'
import { nameSample } from '../workers/sample-error.js'
import { countTokens } from './count-tokens.js'
import type { LoaderPlan } from './loader-plan.js'
import { measureSamples } from './measure-samples.js'

/** The field whose tokens must be counted before an order is drawn: to pack it, or to sort it into buckets. */
export function countedPlan(plans: readonly FieldPlan[], { sampler, collate }: Settings): FieldPlan | undefined {
  const measure = measureOf(sampler)
  if (collate.kind === 'pack') {
    if (!measure) return plans.find(({ parts }) => parts.some(({ packed }) => packed === 'leads'))
    const problem = `is "${sampler.kind}", which draws single samples, and packing draws whole rows.\nUse "shuffle", or set "collate.kind" to "pad".`
    throw invalid('sampler.kind', problem)
  }
  if (measure?.of !== 'length') return undefined
  return plans.find(
    ({ input, output, parts }) =>
      (isSequence(output) || (input.isMade && output.tokens)) &&
      [input, ...parts].some(({ name }) => name === measure.from),
  )
}

/** What the sampler and the packing must know of the samples. It may read them all. */
export async function measurePopulation(loaderPlan: LoaderPlan, work: WorkOptions): Promise<Omit<Population, 'kept'>> {
  const { description, settings, fields, population } = loaderPlan
  const { sampler, decode, seed, collate } = settings
  const { kept } = population
  const plan = countedPlan(fields, settings)
  if (!plan) return { measures: await measureSamples(sampler, { description, kept, decode }, work) }
  const { lengths } = await countTokens({ description, plan, seed, indices: kept }, work)
  if (collate.kind !== 'pack') return { measures: Float64Array.from(lengths) }
  const rowLength = collate.length!
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0)
  if (longest <= rowLength) return { packs: packRows(kept, lengths, rowLength) }
  const reader = await openReader(description)
  const sample = nameSample(reader, kept[lengths.indexOf(longest)])
  reader.close?.()
  throw invalid(
    'collate.length',
    `is ${rowLength}, too short for ${plural(lengths.filter((length) => length > rowLength).length, 'sample')}: ` +
      `${sample} has ${formatCount(longest)} tokens.\nRaise it, or cut the samples to it with "maxLength" on the op.`,
  )
}
