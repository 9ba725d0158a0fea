import { createHash } from 'node:crypto'
import type { DatasetConfig } from '../../dataset/options.js'
import { openReader } from '../../dataset/description.js'
import { Encoded, type RawValue } from '../../dataset/sample.js'
import type { BatchscopeError } from '../../errors/errors.js'
import { Tensor } from '../../tensor/tensor.js'
import indexSource from '../index-task.js'
import { selectSplit } from '../open.js'
import type { Source } from '../source.js'

/** `openSource` without its thread, which costs more than a small dataset does. */
export function open(path: string, options: Partial<DatasetConfig> = {}) {
  return indexSource({ path, exclude: [], ...options }, () => undefined)
}

/** Files that hold their own names, so that a sample's bytes show where they came from. */
export function selfNamed(...names: string[]) {
  return Object.fromEntries(names.map((name) => [name, name]))
}

export function sha256(bytes: Uint8Array) {
  return createHash('sha256').update(bytes).digest('hex')
}

function comparable(value: RawValue): unknown {
  if (value instanceof Encoded) return Buffer.from(value.bytes).toString()
  if (value instanceof Tensor) return value.toArray().map(Number)
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value
}

export async function rawSamples(source: Source, split?: string) {
  const { description } = selectSplit(source, split)
  const reader = await openReader(structuredClone(description))
  const fields = description.fields.map(({ name }) => name)
  const samples = []
  try {
    for (let index = 0; index < description.length; index++) {
      samples.push({ key: reader.key(index), values: await reader.read(index, fields) })
    }
  } finally {
    reader.close?.()
  }
  return samples
}

/** Every sample, with media as the text of its bytes and tensors as flat lists. */
export async function samplesOf(source: Source, split?: string) {
  return (await rawSamples(source, split)).map(({ values }) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, comparable(value)])),
  )
}

export async function keysOf(source: Source, split?: string) {
  return (await rawSamples(source, split)).map(({ key }) => key)
}

export function lengthsOf({ splits }: Source) {
  return Object.fromEntries(Object.entries(splits).map(([name, { length }]) => [name, length]))
}

/** The code and message of the error that `work` ends in. */
export function failureOf(work: Promise<unknown>) {
  return work.then(
    () => 'it succeeded',
    (error: BatchscopeError) => `${error.code} ${error.message}`,
  )
}
