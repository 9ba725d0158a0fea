import h5wasm, { type Dataset, type File } from 'h5wasm'
import { BatchscopeError, messageOf } from '../../../errors/errors.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { derivedFile } from '../../../storage/cache/unpack.js'
import { corruptError, truncatedError, unsupportedError } from '../../../storage/data-errors.js'
import type { FileRef } from '../../../storage/file-ref.js'
import { readChunks, withBytes } from '../../../storage/storage.js'

/* The HDF5 library, in WebAssembly. It sees one file, read through our storage, so no link can lead it to another. */

/** What Emscripten's file system knows of a file. */
interface FileNode {
  usedBytes: number
  stream_ops: Record<string, unknown>
}

const library = await h5wasm.ready
library.activate_throwing_error_handler()
let mounted = 0

function mount(name: string, source: ByteSource): void {
  library.FS.writeFile(name, '')
  const node = library.FS.lookupPath(name, {}).node as unknown as FileNode
  node.usedBytes = source.size
  node.stream_ops = {
    ...node.stream_ops,
    read(_stream: unknown, heap: Int8Array, offset: number, length: number, position: number): number {
      const size = Math.max(0, Math.min(length, source.size - position))
      if (size > 0) void source.read(position, size, new Uint8Array(heap.buffer, offset, size))
      return size
    },
  }
}

/** The library cannot wait for a read, so a file in slower storage is copied first. */
async function atHand(file: FileRef): Promise<FileRef> {
  const waits = await withBytes(file, async (source) => {
    const read = source.read(0, Math.min(1, source.size))
    return read !== (await read)
  })
  return waits ? derivedFile(file, 'copy', readChunks) : file
}

/** Says what the library's own error means. Its last line is the first cause. */
export function libraryError(error: unknown, file: string): unknown {
  if (error instanceof BatchscopeError) return error
  const report = messageOf(error)
  const cause = [...report.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? report.split('\n')[0]
  if (cause.includes('truncated file')) return truncatedError(file, 'it is shorter than its HDF5 header says')
  if (!/filter|plugin/.test(report) || /failure|checksum/.test(report)) {
    return corruptError(file, `the HDF5 library reports "${cause}"`)
  }
  const fix = 'Save it with compression="gzip" or with none, as "h5repack -f GZIP=4" does.'
  return unsupportedError(file, 'it is compressed with a filter other than gzip or szip', fix)
}

export async function withHdf5<T>(file: FileRef, use: (root: File) => Promise<T>): Promise<T> {
  return withBytes(await atHand(file), async (source) => {
    const name = `/${mounted++}.h5`
    let root: File | undefined
    mount(name, source)
    try {
      return await use((root = new h5wasm.File(name, 'r')))
    } catch (error) {
      throw libraryError(error, file.path)
    } finally {
      root?.close()
      library.FS.unlink(name)
    }
  })
}

/** Rows of fixed size, little-endian. The library's own `slice` refuses float16, and alters bytes that are not text. */
export function readRawRows(dataset: Dataset, first: number, rows: number): Uint8Array {
  const { shape, size } = dataset.metadata
  const count = [rows, ...shape!.slice(1)]
  const length = count.reduce((product, each) => product * each, size)
  const pointer = library._malloc(length)
  try {
    const [offset, strides] = [count.map((_, axis) => (axis ? 0n : BigInt(first))), count.map(() => 1n)]
    library.get_dataset_data(dataset.file_id, dataset.path, count.map(BigInt), offset, strides, BigInt(pointer))
    return library.HEAPU8.slice(pointer, pointer + length)
  } finally {
    library._free(pointer)
  }
}
