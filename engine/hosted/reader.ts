import path from 'node:path'
import { asRecord } from '../dataset/dataset.js'
import type { SampleReader } from '../dataset/description.js'
import { askHost } from './client.js'
import { misfitOf, type Layout } from './layout.js'
import type { HostAddress, LaidOutSample } from './types.js'
import { fromPython, unwrapped } from './values.js'

export interface ReaderState {
  address: HostAddress
  length: number
  usual: Layout
  /** Each sample's file, where the dataset lists them. */
  files: { root: string; keys: string[] } | null
}

export const READER = import.meta.url
const LONGEST_RUN = 64

export function createReader({ address, length, usual, files }: ReaderState): SampleReader {
  // Python gives a sample whole, and callers may come back for it field by field.
  let held: { first: number; samples: LaidOutSample[] } = { first: -1, samples: [] }
  const sampleAt = async (index: number): Promise<LaidOutSample> => {
    const { first, samples } = held
    if (index < first || index >= first + samples.length) {
      // A scan gets longer and longer runs, which spares it a round trip for each sample.
      const most = index === first + samples.length ? Math.min(2 * samples.length, LONGEST_RUN, length - index) : 1
      held = { first: index, samples: await askHost(address, 'samples', { index, most }) }
    }
    return held.samples[index - held.first]
  }
  return {
    async read(index, fields) {
      const sample = asRecord(fromPython((await sampleAt(index)).value))
      return Object.fromEntries(
        fields.map((name) => [name, Object.hasOwn(sample, name) ? unwrapped(sample[name]) : null]),
      )
    },
    boxes: async (index) => (await sampleAt(index)).boxes,
    misfit: async (index) => misfitOf((await sampleAt(index)).layout, usual),
    key: (index) => files?.keys[index] ?? `#${index}`,
    ...(files && { file: (index: number) => path.resolve(files.root, files.keys[index]) }),
  }
}
