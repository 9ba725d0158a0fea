import { createHash } from 'node:crypto'
import path from 'node:path'
import type { Settings } from '../../config/schema.js'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { viewIn } from '../../formats/views/view.js'
import { digestsOf } from '../../loader/plan/state.js'
import { identity } from '../../sampling/generator.js'
import type { FileRef } from '../../storage/file-ref.js'
import { findFile, readChunks, withBytes } from '../../storage/storage.js'
import { sampleRates } from '../remarks.js'
import type { ExportInput } from '../types.js'

/* What the script needs to tell whether the data has changed. `batchscope/pytorch/contents.py` makes the same sums. */

const BYTES_FOR_A_SPLIT = 2 ** 26
const PIECE_BYTES = 2 ** 16

async function fileNamed({ source }: ExportInput, name: string): Promise<FileRef> {
  return (await findFile(path.join(source.root, name)))!
}

/** Their SHA-256. A row's key is its file's, and then perhaps a split's name, and `#` and its number. */
async function filesWithExcludedRows(input: ExportInput, split: string): Promise<Record<string, string>> {
  const named = input.config.dataset.exclude.flatMap((key) => /^(.*)#\d+$/s.exec(key)?.[1] ?? [])
  const wanted = new Set(named.flatMap((file) => [file, path.posix.dirname(file)]))
  const digests: [string, string][] = []
  for (const name of input.source.files[split].filter((file) => wanted.has(file))) {
    const hash = createHash('sha256')
    await withBytes(await fileNamed(input, name), async (file) => {
      for await (const chunk of readChunks(file)) {
        input.signal?.throwIfAborted()
        hash.update(chunk)
      }
    })
    digests.push([name, hash.digest('hex')])
  }
  return Object.fromEntries(digests)
}

async function checksum(
  input: ExportInput,
  split: string,
  description: DatasetDescription,
  { kept, ordering }: Pick<SplitOrder, 'kept' | 'ordering'>,
): Promise<string> {
  const { length } = description
  const excluded: number[] = []
  for (let index = 0; index < length; index++) if (kept[index - excluded.length] !== index) excluded.push(index)
  const hash = createHash('sha256').update(JSON.stringify([length, excluded, ...ordering]))
  const reader = await openReader(description)
  if (length > 0 && !/#\d+$/.test(reader.key(0))) {
    for (let index = 0; index < length; index++) hash.update(`${reader.key(index)}\n`)
  }
  reader.close?.()
  const files = await Promise.all(input.source.files[split].map((name) => fileNamed(input, name)))
  const mostPieces = Math.max(1, Math.floor(BYTES_FOR_A_SPLIT / PIECE_BYTES / files.length))
  let summed = 0
  for (const found of files.sort((a, b) => a.size - b.size)) {
    input.signal?.throwIfAborted()
    const { size } = found
    const stride = (summed += size) <= BYTES_FOR_A_SPLIT ? 0 : Math.ceil(size / mostPieces)
    await withBytes(found, async (file) => {
      hash.update(`${size}\n`)
      for (let at = 0; at < size; at += Math.max(PIECE_BYTES, stride)) {
        hash.update(await file.read(at, Math.min(PIECE_BYTES, size - at)))
      }
    })
  }
  return hash.digest('hex').slice(0, 16)
}

interface SplitOrder {
  settings: Settings
  kept: Uint32Array
  /** The script's own words for how it orders the samples: the function's name, draws, shard and drop_last. */
  ordering: unknown[]
}

/** For a split that is part of a larger one: which samples it has, and the sum of the data that they were chosen from. */
async function viewContents(input: ExportInput, split: string): Promise<object | undefined> {
  const view = viewIn(input.source.splits[split])
  if (!view) return undefined
  const { whole, indices } = view
  return {
    checksum: await checksum(input, split, whole, { kept: identity(whole.length), ordering: [] }),
    indices: Buffer.from(indices.buffer).toString('base64'),
  }
}

/** One split's entry in contents.json. */
export async function splitContents(input: ExportInput, split: string, order: SplitOrder): Promise<object> {
  const { settings, kept } = order
  const description = input.source.splits[split]
  return {
    length: description.length,
    sampleRates: sampleRates(description, settings),
    files: input.source.files[split],
    filesWithExcludedRows: await filesWithExcludedRows(input, split),
    checksum: await checksum(input, split, description, order),
    view: await viewContents(input, split),
    digests: digestsOf(description, settings, kept),
  }
}
