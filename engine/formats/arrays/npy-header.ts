import { formatBytes } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { DType } from '../../tensor/dtype.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, truncatedError, unsupportedError } from '../../storage/data-errors.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { checkLayout, type ArrayLayout } from './stored-array.js'

const MAGIC = '\x93NUMPY'
const CONVERT = 'Save it as a plain array of numbers, booleans or strings.'

const DTYPES = new Map<string, DType>([
  ['b1', 'bool'],
  ['u1', 'uint8'],
  ['u2', 'uint16'],
  ['u4', 'uint32'],
  ['u8', 'uint64'],
  ['i1', 'int8'],
  ['i2', 'int16'],
  ['i4', 'int32'],
  ['i8', 'int64'],
  ['f2', 'float16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
])

const UNSUPPORTED_KINDS: Partial<Record<string, string>> = {
  c: 'complex',
  f: 'long double',
  m: 'timedelta64',
  M: 'datetime64',
  V: 'raw',
}

function parseDescription(name: string, description: string): Pick<ArrayLayout, 'dtype' | 'bigEndian' | 'characters'> {
  const [, order, kind = '', width] = /^([<>|=]?)([A-Za-z])(\d*)/.exec(description) ?? []
  const bigEndian = order === '>'
  if (kind === 'O') {
    throw unsupportedError(name, 'it is a pickled array of Python objects, and pickles can run code', CONVERT)
  }
  if ((kind === 'U' || kind === 'S') && width) {
    return { dtype: kind === 'U' ? 'uint32' : 'uint8', bigEndian, characters: Number(width) }
  }
  const dtype = DTYPES.get(kind + width)
  if (dtype) return { dtype, bigEndian }
  throw unsupportedError(
    name,
    `${UNSUPPORTED_KINDS[kind] ?? 'such'} values ("${description}") are not supported`,
    CONVERT,
  )
}

/** The header is a Python literal with three fixed keys. It is matched, never evaluated. */
function parseHeader(name: string, header: string): Omit<ArrayLayout, 'offset'> {
  if (/["']descr["']: *\[/.test(header)) {
    const cause = `it is a structured array${/'\|O'/.test(header) ? ' of pickled objects' : ''}`
    throw unsupportedError(name, cause, 'Save each of its columns as an array of one npz file.')
  }
  const description = /["']descr["']: *["']([^"']{1,40})["']/.exec(header)?.[1]
  const order = /["']fortran_order["']: *(True|False)\b/.exec(header)?.[1]
  const sizes = /["']shape["']: *\(([\d, L]*)\)/.exec(header)?.[1].split(',')
  if (sizes?.at(-1)?.trim() === '') sizes.pop()
  if (!description || !order || !sizes) throw corruptError(name, 'its npy header is damaged')
  // Python 2 wrote long integers as `10L`.
  const shape = sizes.map((size) => Number(/^(\d+)L?$/.exec(size.trim())?.[1]))
  return { ...parseDescription(name, description), shape, fortran: order === 'True' && shape.length > 1 }
}

export interface NpyLayout extends ArrayLayout {
  /** The bytes that follow the array. */
  spare: number
}

/** Reads the npy file that lies in `source` from `start` to `end`. `name` stands for it in errors. */
export async function readNpyHeader(
  source: ByteSource,
  name = source.name,
  start = 0,
  end = source.size,
): Promise<NpyLayout> {
  const lead = asBuffer(await source.read(start, Math.min(12, end - start)))
  if (!MAGIC.startsWith(lead.toString('latin1', 0, MAGIC.length))) {
    const isPickle = lead[0] === 0x80
    if (isPickle) throw unsupportedError(name, 'it is a pickle, and pickles can run code', CONVERT)
    throw corruptError(name, 'it does not start as an npy file does')
  }
  if (lead.length < 12) throw truncatedError(name, 'it ends inside its header')
  const version = lead[6]
  if (version < 1 || version > 3)
    throw unsupportedError(name, `it has npy version ${version}`, 'Save it as version 1, 2 or 3.')
  const [textStart, length] = version === 1 ? [start + 10, lead.readUInt16LE(8)] : [start + 12, lead.readUInt32LE(8)]
  if (textStart + length > end) throw truncatedError(name, `its header claims ${formatBytes(length)}`)
  if (length > LIMITS.shortHeaderBytes) {
    throw limitError(name, `its header is over the limit of ${formatBytes(LIMITS.shortHeaderBytes)}`)
  }
  const header = asBuffer(await source.read(textStart, length)).toString('latin1')
  const layout = { ...parseHeader(name, header), offset: textStart + length }
  return { ...layout, spare: end - layout.offset - checkLayout(name, layout, end - layout.offset) }
}
