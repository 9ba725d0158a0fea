import { formatBytes } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { DType } from '../../tensor/dtype.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, truncatedError, unsupportedError } from '../../storage/data-errors.js'
import type { Indexer } from '../format.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import type { FileRef } from '../../storage/file-ref.js'
import { withBytes } from '../../storage/storage.js'
import { indexArrays } from './index-arrays.js'
import { arraysForm } from './python.js'
import { named, type NamedArray } from './named-array.js'
import { checkLayout } from './stored-array.js'

const DTYPES = new Map<string, DType>([
  ['BOOL', 'bool'],
  ['U8', 'uint8'],
  ['U16', 'uint16'],
  ['U32', 'uint32'],
  ['U64', 'uint64'],
  ['I8', 'int8'],
  ['I16', 'int16'],
  ['I32', 'int32'],
  ['I64', 'int64'],
  ['F16', 'float16'],
  ['BF16', 'bfloat16'],
  ['F32', 'float32'],
  ['F64', 'float64'],
])

interface Entry {
  name: string
  type: string
  shape: number[]
  start: number
  end: number
}

function isSizes(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0)
}

function parseEntries(file: string, header: Uint8Array, dataStart: number): Entry[] {
  let json: unknown
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(header))
  } catch {
    throw corruptError(file, 'its safetensors header is not JSON')
  }
  if (typeof json !== 'object' || json === null || Array.isArray(json)) {
    throw corruptError(file, 'its safetensors header is not a JSON object')
  }
  return Object.entries(json)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, value]) => {
      const { dtype: type, shape, data_offsets: range } = Object(value) as Record<string, unknown>
      if (typeof type === 'string' && isSizes(shape) && isSizes(range) && range.length === 2 && range[0] <= range[1]) {
        return { name, type, shape, start: dataStart + range[0], end: dataStart + range[1] }
      }
      throw corruptError(file, `the header of "${name}" lacks a valid dtype, shape or data_offsets`)
    })
}

/** The format's own rule: tensors fill the rest of the file, with no gap or overlap. */
function checkCoverage({ name, size }: ByteSource, entries: Entry[], dataStart: number): void {
  let position = dataStart
  for (const entry of [...entries].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (entry.end > size) throw truncatedError(name, `its header claims more bytes for "${entry.name}" than are there`)
    if (entry.start !== position) throw corruptError(name, `"${entry.name}" overlaps another tensor, or follows a gap`)
    position = entry.end
  }
  if (position !== size) throw corruptError(name, `it holds ${formatBytes(size - position)} that belong to no tensor`)
}

async function listTensors(file: FileRef, source: ByteSource): Promise<NamedArray[]> {
  const length = Number(asBuffer(await source.read(0, 8)).readBigUInt64LE())
  if (8 + length > file.size) throw truncatedError(file.path, `its header claims ${formatBytes(length)}`)
  if (length > LIMITS.headerBytes)
    throw limitError(file.path, `its header is over the limit of ${formatBytes(LIMITS.headerBytes)}`)
  const entries = parseEntries(file.path, await source.read(8, length), 8 + length)
  checkCoverage(source, entries, 8 + length)
  return Promise.all(
    entries.map(({ name, type, shape, start, end }) =>
      named(name, () => {
        const dtype = DTYPES.get(type)
        if (!dtype) throw unsupportedError(file.path, `"${name}" has the dtype ${type}`, 'Save it as F16, BF16 or F32.')
        const layout = { offset: start, dtype, shape }
        if (checkLayout(file.path, layout, end - start) === end - start) return { ...layout, file }
        throw corruptError(file.path, `"${name}" has more bytes than its shape takes`)
      }),
    ),
  )
}

export const index: Indexer = (context) =>
  indexArrays(context, (file) => withBytes(file, (source) => listTensors(file, source)))

export const python = arraysForm('arrays.read_safetensors')
