import { BatchscopeError } from '../errors/errors.js'
import { digestOfSegments, fingerprintOf } from './column-reader.js'
import { asRecord, Dataset, inSampleForm } from './dataset.js'
import { checkIndex, type DatasetDescription, type SampleReader } from './description.js'
import { SampleTableWriter, storedValue, toStored, type SampleTable, type Stored } from './sample-table.js'
import type { Field, Sample } from './sample.js'
import { checkImageNames, type InMemoryOptions } from './tensor-dataset.js'
import { fromUser } from './user-module.js'

interface State {
  names: string[]
  table: SampleTable
}

export interface SharedMemoryOptions extends InMemoryOptions {
  /** The size that segments grow to. A larger tensor gets a segment of its own. */
  segmentBytes?: number
}

function fieldOf(name: string, { form, tensor }: Stored, images: readonly string[]): Field {
  if (form === 'text' || form === 'bytes')
    return { name, kind: form, dtype: form === 'text' ? 'string' : 'bytes', shape: [] }
  if (form === 'tensor')
    return { name, kind: images.includes(name) ? 'image' : 'tensor', dtype: tensor.dtype, shape: [...tensor.shape] }
  const whole = tensor.dtype === 'float64' && Number.isSafeInteger(tensor.data[0])
  return { name, kind: 'number', dtype: whole ? 'int64' : tensor.dtype, shape: [] }
}

/** The narrowest declaration that is true of both. */
function widen(a: Field, b: Field): Field {
  if (a.kind === 'number' && b.kind === 'number' && a.dtype !== b.dtype && a.dtype !== 'bool' && b.dtype !== 'bool') {
    return { ...a, dtype: 'float64' }
  }
  if (a.kind !== b.kind || a.dtype !== b.dtype || a.shape.length !== b.shape.length)
    return { ...a, kind: 'any', dtype: null, shape: [] }
  return { ...a, shape: a.shape.map((size, axis) => (size === b.shape[axis] ? size : null)) }
}

function readFrom({ names, table }: State, index: number, fields: readonly string[]): Sample {
  return Object.fromEntries(
    fields.map((name) => [name, storedValue(table, index * names.length + names.indexOf(name))]),
  )
}

/** Samples of any shapes, held once in shared memory. Every thread reads them as views. */
export class SharedMemoryDataset extends Dataset {
  /** Copies the samples in one at a time, so a generator can fill it with more than would fit twice. */
  static from(
    samples: Iterable<unknown>,
    { images = [], segmentBytes }: SharedMemoryOptions = {},
  ): SharedMemoryDataset {
    const writer = new SampleTableWriter(segmentBytes)
    const fields = new Map<string, Field>()
    let length = 0
    for (const given of samples) {
      const sample = asRecord(fromUser(given))
      for (const name of new Set([...fields.keys(), ...Object.keys(sample)])) {
        const known = fields.get(name)
        const unexpected = length > 0 && !known
        const stored = toStored(
          unexpected ? undefined : sample[name],
          `Field "${name}" of sample ${unexpected ? 0 : length}`,
        )
        const field = fieldOf(name, stored, images)
        fields.set(name, known ? widen(known, field) : field)
        writer.add(stored)
      }
      if (length++ === 0) checkImageNames(images, [...fields.keys()])
    }
    const table = writer.finish()
    const state: State = { names: [...fields.keys()], table }
    const fingerprint = fingerprintOf([length, [...fields.values()]], table.segments)
    return new SharedMemoryDataset({
      reader: import.meta.url,
      state,
      length,
      fields: [...fields.values()],
      fingerprint,
      digest: digestOfSegments(fingerprint, [...table.segments, new Uint8Array(table.records.buffer)]),
    })
  }

  /** Opens, in any thread and with no copy, the dataset that `describe()` described. */
  static attach(description: DatasetDescription): SharedMemoryDataset {
    if (description.reader === import.meta.url) return new SharedMemoryDataset(description)
    throw new BatchscopeError(
      'USAGE',
      "This is not a SharedMemoryDataset's description.\nPass what its describe() returned.",
    )
  }

  override get(index: number): Sample {
    checkIndex(index, this.length)
    const state = this.describe().state as State
    return inSampleForm(readFrom(state, index, state.names))
  }
}

export function createReader(state: State): SampleReader {
  return { read: (index, fields) => readFrom(state, index, fields), key: (index) => `#${index}` }
}
