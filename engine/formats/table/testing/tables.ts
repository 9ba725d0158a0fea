import path from 'node:path'
import fc from 'fast-check'
import { expect } from 'vitest'
import type { DatasetConfig } from '../../../dataset/options.js'
import { openReader, type DatasetDescription } from '../../../dataset/description.js'
import type { RawSample } from '../../../dataset/sample.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { scratchFolder } from '../../../testing/environment.js'
import type { IndexContext, Indexer } from '../../format.js'
import { memoryFile } from '../../../storage/testing/memory-file.js'
import { open } from '../../testing/datasets.js'

export type Options = Partial<DatasetConfig>

export async function readAll(description: DatasetDescription, fields = description.fields.map(({ name }) => name)) {
  const reader = await openReader(description)
  const rows: RawSample[] = []
  try {
    for (let index = 0; index < description.length; index++) rows.push(await reader.read(index, fields))
  } finally {
    reader.close?.()
  }
  return rows
}

export async function readPath(location: string, options: Options = {}) {
  const source = await open(location, options)
  const [description] = Object.values(source.splits)
  const dtypes = Object.fromEntries(description.fields.map(({ name, kind, dtype }) => [name, dtype ?? kind]))
  return { ...source, description, dtypes, rows: await readAll(description) }
}

export function readContent(name: string, content: string | Uint8Array, options: Options = {}) {
  return readPath(path.join(scratchFolder({ [name]: content }), name), options)
}

/** What `expect(…).rejects.toMatchObject` needs to match a coded error. */
export function coded(code: string, message: RegExp) {
  return { code, message: expect.stringMatching(message) }
}

/** `bytes` with a few bytes replaced, and sometimes cut short. */
export function damaged(bytes: Uint8Array, favourites: Iterable<number> = [0, 1, 127, 128, 255]) {
  const position = fc.noBias(fc.nat(bytes.length - 1))
  const edits = fc.array(fc.tuple(position, fc.oneof(fc.nat(255), fc.constantFrom(...favourites))), { maxLength: 4 })
  const end = fc.oneof({ weight: 5, arbitrary: fc.constant(bytes.length) }, position)
  return fc.tuple(edits, end).map(([changes, length]) => {
    const copy = new Uint8Array(bytes)
    for (const [at, byte] of changes) copy[at] = byte
    return copy.subarray(0, length)
  })
}

/** Reads bytes whole, and gives 'read' or the error's code. Any other failure is thrown. */
export async function outcomeOf(index: Indexer, key: string, bytes: Uint8Array): Promise<string> {
  const ignore = () => undefined
  const context: IndexContext = {
    root: '/',
    keys: [key],
    listed: [key],
    folders: [],
    origin: 'file',
    options: { path: key, exclude: [] },
    file: () => memoryFile(key, bytes),
    sidecar: () => Promise.resolve(undefined),
    formatClaiming: ignore,
    report: ignore,
    warn: ignore,
  }
  try {
    for (const description of Object.values((await index(context)).splits)) await readAll(description)
    return 'read'
  } catch (error) {
    if (error instanceof BatchscopeError && error.code !== 'UNEXPECTED' && error.message.includes('\n'))
      return error.code
    throw error
  }
}
