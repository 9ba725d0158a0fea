import { crc32 } from 'node:zlib'
import type { Progress } from '../../runtime/task.js'
import { passingChunks, type ByteSource } from '../byte-source.js'
import type { FileRef } from '../file-ref.js'
import { LIMITS } from '../limits.js'
import { withBytes } from '../storage.js'
import { isUrl } from '../location.js'
import { cachedIndex, digestOf } from './index-cache.js'

const BLOCK_BYTES = 2 ** 14
/** Shared among the files that are too large to read whole. */
const SAMPLED_BLOCKS = 2048
/** Reading this much takes no longer than looking it up. */
const UNCACHED_BYTES = 2 ** 20

async function* sampledBlocks(source: ByteSource, count: number): AsyncGenerator<Uint8Array> {
  const length = Math.min(BLOCK_BYTES, source.size)
  for (let at = 0; at < count; at++) {
    yield await source.read(Math.floor(((source.size - length) * at) / (count - 1)), length)
  }
}

async function computeDigest(files: readonly FileRef[], report: (update: Progress) => void): Promise<string> {
  // The smallest come first, so that labels beside a huge array are always read whole.
  let allowance: number = LIMITS.digestedBytes
  const whole = new Set(files.toSorted((a, b) => a.size - b.size).filter(({ size }) => (allowance -= size) >= 0))
  const blocks = Math.max(3, Math.floor(SAMPLED_BLOCKS / (files.length - whole.size)))
  const checksums: [size: number, checksum: number][] = []
  for (const file of files) {
    let checksum = 0
    await withBytes(file, async (source) => {
      for await (const chunk of whole.has(file) ? passingChunks(source) : sampledBlocks(source, blocks)) {
        checksum = crc32(chunk, checksum)
        report({ label: 'Reading files', done: checksums.length, total: files.length })
      }
    })
    checksums.push([file.size, checksum])
  }
  return digestOf(checksums)
}

/** Follows the bytes of `files`, and not their names or times. It is worked out once for each revision of them. */
export function contentDigest(files: readonly FileRef[], report: (update: Progress) => void): Promise<string> {
  const compute = (): Promise<string> => computeDigest(files, report)
  const total = files.reduce((sum, { size }) => sum + size, 0)
  // Reading objects for this would download the dataset, and their servers have told their versions.
  if (total > UNCACHED_BYTES && isUrl(files[0].path))
    return Promise.resolve(digestOf(files.map(({ size, revision, content }) => (content ? size : [size, revision]))))
  return total <= UNCACHED_BYTES ? compute() : cachedIndex({ kind: 'digest-1', files, portable: true }, compute)
}
