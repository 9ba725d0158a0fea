import type { DecodeConfig } from '../../dataset/options.js'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { Encoded, type Value } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import { decodeValue } from '../../media/decode.js'
import { sharedArray } from '../../runtime/memory.js'
import { runTask, type Progress, type WorkOptions } from '../../runtime/task.js'
import { samplerOf, type SamplerConfig } from '../../sampling/registry.js'
import { drawCount, type Measure } from '../../sampling/sampler.js'
import { Tensor } from '../../tensor/tensor.js'
import { checkFieldName } from '../../ops/pipeline/plan.js'
import { nameSample, sampleError } from '../workers/sample-error.js'
import { keepingAhead } from '../../storage/ahead.js'

export interface Samples {
  description: DatasetDescription
  kept: Uint32Array
  decode: DecodeConfig
}

interface Request extends Samples {
  field: string
  measure: Measure['of']
}

function scalarOf(value: Value): Value {
  return value instanceof Tensor && value.size === 1 ? value.toArray()[0] : value
}

/** A tensor's elements, or a text's code points, as Python's `len` counts them. */
function lengthOf(value: Value): number {
  if (value === null) return 0
  if (value instanceof Tensor) return value.size
  if (typeof value === 'string') return [...value].length
  return Array.isArray(value) || value instanceof Uint8Array ? value.length : Number(value)
}

export default async function measure(
  { description, kept, field, measure, decode }: Request,
  report: (progress: Progress) => void,
): Promise<Float64Array> {
  const reader = await openReader(description)
  const declared = description.fields.find(({ name }) => name === field)!
  const classes = new Map<string, number>()
  const measures = sharedArray(Float64Array, kept.length)
  const measureOf = (value: Value): number => {
    if (measure === 'length') return lengthOf(value)
    const scalar = scalarOf(value)
    if (typeof scalar === 'object') return NaN
    if (measure === 'weight') return typeof scalar === 'string' ? NaN : Number(scalar)
    if (!classes.has(String(scalar))) classes.set(String(scalar), classes.size)
    return classes.get(String(scalar))!
  }
  const ahead = keepingAhead(reader, { length: kept.length, at: (position) => kept[position] }, [field])
  for (const [position, index] of kept.entries()) {
    const fetching = ahead(position)
    if (fetching) await fetching
    if (position % 1024 === 0)
      report({ label: `Reading "${field}" for the sampler`, done: position, total: kept.length })
    try {
      const raw = (await reader.read(index, [field]))[field]
      measures[position] = measureOf(raw instanceof Encoded ? await decodeValue(raw, declared, decode) : raw)
    } catch (error) {
      rethrowUnlessSampleFault(error)
      // Any length will do for an unreadable sample: it fails or is skipped when its batch comes.
      if (measure !== 'length') throw sampleError(error, reader, index, 'read', field)
    }
    if (measures[position] >= 0 && measures[position] < Infinity) continue
    throw new BatchscopeError(
      'VALUE_MISSING',
      `The sampler needs a ${measure} from field "${field}", and ${nameSample(reader, index)} has none that it can use.\n` +
        `Exclude the sample, or choose another field.${measure === 'class' ? '' : ` A ${measure} is a finite number from 0.`}`,
      { index, field },
    )
  }
  return measures
}

function givenMeasures({ key }: Measure, given: number[], { description, kept }: Samples): Float64Array {
  if (given.length === description.length) return Float64Array.from(kept, (index) => given[index])
  throw new BatchscopeError(
    'CONFIG_INVALID',
    `Invalid config: "sampler.${key}" has ${formatCount(given.length)} entries for ${formatCount(description.length)} samples.\n` +
      'Give one for each sample of the split, excluded ones too.',
    { path: `sampler.${key}` },
  )
}

/** One field of each kept sample, as a weight, a class or a length. */
export function measureField(request: Request, options?: WorkOptions): Promise<Float64Array> {
  return runTask(new URL(import.meta.url), request, options)
}

/** The weight, class or length of each kept sample, for a sampler that needs one. */
export async function measureSamples(
  sampler: SamplerConfig,
  samples: Samples,
  options: WorkOptions,
): Promise<Float64Array | undefined> {
  const kind = samplerOf(sampler)
  const wanted = kind.measure?.(sampler)
  if (!wanted) return undefined
  const { of, key, from } = wanted
  if (typeof from === 'string') checkFieldName(from, samples.description.fields, `sampler.${key}`)
  const measures =
    typeof from === 'string'
      ? await measureField({ ...samples, field: from, measure: of }, options)
      : givenMeasures(wanted, from, samples)
  kind.check?.(sampler, measures, drawCount(sampler, samples.kept.length))
  return measures
}
