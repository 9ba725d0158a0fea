import { datasetSchema } from '../../dataset/options.js'
import type { BatchscopeError } from '../../errors/errors.js'
import type { Source } from '../source.js'
import { open, samplesOf } from './datasets.js'

/** Each split's samples as `FILE=CLASS`, for files that hold their own names. */
export async function contentsOf(source: Source) {
  const splits: Record<string, string> = {}
  for (const [split, { fields }] of Object.entries(source.splits)) {
    const media = fields.find(({ kind }) => kind === 'image' || kind === 'audio')
    const label = fields.find(({ kind }) => kind === 'label')
    const show = (sample: Record<string, unknown>) =>
      String(media && sample[media.name]) +
      (label ? `=${label.classes?.[sample[label.name] as number] ?? String(sample[label.name])}` : '')
    splits[split] = (await samplesOf(source, split)).map(show).join(' ')
  }
  return splits
}

/** The question that opening ends in, and what each of its configs gives once it has been saved and read back. */
export async function questionOf(opening: Promise<unknown>) {
  const { code, message, details } = await opening.then(
    () => Promise.reject(new Error('It opened with no question.')),
    (error: BatchscopeError) => error,
  )
  if (code !== 'FORMAT_AMBIGUOUS' || !details.readings) throw new Error(message)
  const readings = []
  for (const { dataset } of details.readings) {
    const options = datasetSchema.parse(JSON.parse(JSON.stringify(dataset)))
    readings.push(await contentsOf(await open(options.path, options)))
  }
  return { cause: message.split('\n')[0], readings }
}
