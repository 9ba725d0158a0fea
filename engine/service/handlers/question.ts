import type { DatasetDescription } from '../../dataset/description.js'
import { DEFAULT_DECODE } from '../../dataset/default-decode.js'
import { datasetSchema } from '../../dataset/options.js'
import { abortedError } from '../../errors/errors.js'
import { openSource } from '../../formats/open.js'
import { Inspector } from '../../inspect/inspector.js'
import type { ReadingSample } from '../calls/question.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import { Turns } from '../turns.js'

const SAMPLES = 6
const MOST_SPLITS = 3

/** From the first sample to the last, so that sorted classes show more than one. */
async function samplesOf(
  inspector: Inspector,
  split: string,
  { length, fields }: DatasetDescription,
  most: number,
  side: number,
): Promise<ReadingSample[]> {
  const visual =
    fields.find(({ kind }) => kind === 'image' || kind === 'audio') ??
    fields.find(({ kind }) => kind !== 'label') ??
    fields[0]
  const names = [
    visual.name,
    ...fields
      .filter(({ kind }) => kind === 'label')
      .slice(0, 1)
      .map(({ name }) => name),
  ]
  const count = Math.min(most, length)
  const samples: ReadingSample[] = []
  for (let at = 0; at < count; at++) {
    const index = Math.round((at * (length - 1)) / Math.max(1, count - 1))
    const [{ key, values }] = await inspector.previews(split, [index], names, side)
    samples.push({ split, key, picture: values[0], label: values[1] })
  }
  return samples
}

export function questionHandlers({ workspace }: ServiceContext): HandlersOf<'question'> {
  // Each reading is a whole dataset, so only one is open at a time.
  const turns = new Turns()
  return {
    'question.samples'({ reading, side }, { signal }) {
      const { status } = workspace.state()
      const dataset = status.phase === 'failed' ? status.error.details.readings?.at(reading)?.dataset : undefined
      if (!dataset) throw abortedError()
      return turns.take(async () => {
        const source = await openSource(datasetSchema.parse(dataset), { signal })
        const inspector = new Inspector(source, DEFAULT_DECODE)
        const splits = Object.entries(source.splits).slice(0, MOST_SPLITS)
        const samples: ReadingSample[] = []
        try {
          for (const [split, description] of splits) {
            samples.push(...(await samplesOf(inspector, split, description, SAMPLES / splits.length, side)))
          }
        } finally {
          await inspector.close()
        }
        return samples
      })
    },
  }
}
