import path from 'node:path'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import { fingerprintOf } from './column-reader.js'
import { asRecord } from './dataset.js'
import type { DatasetDescription, SampleReader } from './description.js'
import { Encoded, type Field, type RawSample } from './sample.js'
import { fromUser, importDefault } from './user-module.js'

/** The default export of a dataset module is one of these, or a function or class that makes one from its options. */
export interface UserDataset {
  length: number
  /** Must depend on the index alone. Returns a record of fields, or a tuple. */
  get(index: number): unknown
  /** An image or audio field may be given as a Buffer that holds its file. */
  fields?: (Pick<Field, 'name'> & Partial<Field>)[]
  key?(index: number): string
}

interface State {
  file: string
  options: unknown
}

const DEFAULTS: Partial<Record<Field['kind'], Partial<Field>>> = {
  image: { dtype: 'uint8', shape: [3, null, null] },
  audio: { dtype: 'float32', shape: [null, null] },
  label: { dtype: 'int64' },
  text: { dtype: 'string' },
  bytes: { dtype: 'bytes' },
}

function invalid(file: string, problem: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `Cannot use the dataset module ${file}: ${problem}`, { path: file })
}

async function instantiate({ file, options }: State): Promise<UserDataset> {
  let made = await importDefault(file, 'dataset')
  try {
    if (typeof made === 'function') {
      const isClass = 'get' in Object(made.prototype)
      made = await (isClass ? Reflect.construct(made, [options]) : Reflect.apply(made, undefined, [options]))
    }
  } catch (error) {
    rethrowUnlessSampleFault(error)
    throw invalid(file, `creating the dataset failed: ${messageOf(error)}`)
  }
  const { length, get } = Object(made) as Record<string, unknown>
  if (Number.isSafeInteger(length) && (length as number) >= 0 && typeof get === 'function') return made as UserDataset
  throw invalid(
    file,
    'its default export is not a dataset.\nExport { length, get(index) }, or a function or class that makes one.',
  )
}

function declared(given: NonNullable<UserDataset['fields']>[number]): Field {
  const field: Field = { kind: 'any', dtype: null, shape: [], ...DEFAULTS[given.kind ?? 'any'], ...given }
  if (field.kind === 'any' && given.dtype && given.shape)
    return { ...field, kind: given.shape.length > 0 ? 'tensor' : 'number' }
  return field.kind === 'tensor' && !(given.dtype && given.shape) ? { ...field, kind: 'any' } : field
}

async function undeclared(dataset: UserDataset, file: string): Promise<{ name: string }[]> {
  try {
    return dataset.length === 0 ? [] : Object.keys(asRecord(fromUser(await dataset.get(0)))).map((name) => ({ name }))
  } catch (error) {
    rethrowUnlessSampleFault(error)
    throw invalid(file, `it declares no "fields", and sample 0, which would name them, failed: ${messageOf(error)}`)
  }
}

function spellBigInt(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value
}

/** Imports the user's dataset once here, to learn its length and fields. Each worker imports it again. */
export async function describeModuleDataset(file: string, options?: unknown): Promise<DatasetDescription> {
  const state: State = { file, options }
  const dataset = await instantiate(state)
  const fields = (dataset.fields ?? (await undeclared(dataset, file))).map(declared)
  const { length } = dataset
  const fingerprint = fingerprintOf([path.basename(file), length, fields, JSON.stringify(options, spellBigInt)], [])
  return { reader: import.meta.url, state, length, fields, fingerprint }
}

export async function createReader(state: State): Promise<SampleReader> {
  const dataset = await instantiate(state)
  const kinds = new Map(dataset.fields?.map(({ name, kind }) => [name, kind]))
  return {
    async read(index, fields): Promise<RawSample> {
      const sample = asRecord(fromUser(await dataset.get(index)))
      const entries = fields.map((name) => {
        const value = Object.hasOwn(sample, name) ? sample[name] : undefined
        const kind = kinds.get(name)
        if (value === undefined)
          throw new Error(
            `it has no field "${name}".\nGive every sample the same fields, with null for a missing value.`,
          )
        return [
          name,
          value instanceof Uint8Array && (kind === 'image' || kind === 'audio') ? new Encoded(kind, value) : value,
        ]
      })
      return Object.fromEntries(entries) as RawSample
    },
    key: (index) => dataset.key?.(index) ?? `#${index}`,
  }
}
