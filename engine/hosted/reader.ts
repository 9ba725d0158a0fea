import path from 'node:path'
import { asRecord } from '../dataset/dataset.js'
import type { SampleReader } from '../dataset/description.js'
import { askHost } from './client.js'
import type { HostAddress } from './types.js'
import { fromPython, unwrapped, type PythonSample } from './values.js'

export interface ReaderState {
  address: HostAddress
  /** Each sample's file, where the dataset lists them. */
  files: { root: string; keys: string[] } | null
}

export const READER = import.meta.url

export function createReader({ address, files }: ReaderState): SampleReader {
  // Python gives a sample whole, and callers may come back for it field by field.
  let last: { index: number; sample: Promise<PythonSample> } | undefined
  const sampleAt = (index: number): Promise<PythonSample> => {
    if (last?.index !== index) last = { index, sample: askHost(address, 'sample', { index }) }
    return last.sample
  }
  return {
    async read(index, fields) {
      const sample = asRecord(fromPython((await sampleAt(index)).value))
      return Object.fromEntries(
        fields.map((name) => [name, Object.hasOwn(sample, name) ? unwrapped(sample[name]) : null]),
      )
    },
    boxes: async (index) => (await sampleAt(index)).boxes,
    key: (index) => files?.keys[index] ?? `#${index}`,
    ...(files && { file: (index: number) => path.resolve(files.root, files.keys[index]) }),
  }
}
