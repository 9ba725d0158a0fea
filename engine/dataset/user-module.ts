import { existsSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import { dtypeOfArray, isDType, STORAGE, type TypedArray } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'
import type { Value } from './sample.js'

/** The default export of the user's own ES module. `role` names it in errors. */
export async function importDefault(file: string, role: string): Promise<unknown> {
  const invalid = (problem: string): BatchscopeError =>
    new BatchscopeError('CONFIG_INVALID', `Cannot load the ${role} module ${file}: ${problem}`, { path: file })
  if (!existsSync(file)) throw invalid('there is no such file.\nCheck its "path".')
  const module = (await import(pathToFileURL(file).href).catch((error: unknown) => {
    rethrowUnlessSampleFault(error)
    throw invalid(`${messageOf(error)}\nIt must be an ES module that Node can import, such as a .mjs file.`)
  })) as { default?: unknown }
  if (module.default === undefined) throw invalid('it has no default export.\nAdd one.')
  return module.default
}

export async function importFunction<Signature>(file: string, role: string): Promise<Signature> {
  const exported = await importDefault(file, role)
  if (typeof exported === 'function') return exported as Signature
  throw new BatchscopeError('CONFIG_INVALID', `The default export of the ${role} module ${file} must be a function.`, {
    path: file,
  })
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === Object.prototype || prototype === null
}

const TENSOR_KEYS = ['dtype', 'shape', 'data', 'bytes', 'quantization']

function describedTensor(value: unknown): Tensor | undefined {
  const { dtype, shape, data, bytes, quantization } = Object(value) as Partial<Tensor>
  // `{ ...tensor, data }` also carries the old `bytes`.
  const memory = data ?? bytes
  if (!Array.isArray(shape) || !ArrayBuffer.isView(memory)) return undefined
  if (isRecord(value) && Object.keys(value).some((key) => !TENSOR_KEYS.includes(key))) return undefined
  const held = dtypeOfArray(memory)!
  const named = isDType(dtype) ? dtype : held
  if (held === named || memory instanceof Uint8Array || memory instanceof STORAGE[named])
    return new Tensor(named, shape as number[], memory, quantization)
  throw new BatchscopeError(
    'DTYPE_MISMATCH',
    `a tensor's "dtype" is ${named}, and its "data" holds ${held}.\nMake them agree.`,
  )
}

/**
 * Turns what the user's code returned into a `Value`. A Buffer is bytes, any other typed array is a tensor, and so is
 * `{ dtype, shape, data }`, which lets a module make tensors without importing Batchscope.
 */
export function fromUser(value: unknown): Value {
  if (value === null || value instanceof Tensor || Buffer.isBuffer(value)) return value as Value
  if (['number', 'bigint', 'boolean', 'string'].includes(typeof value)) return value as Value
  if (Array.isArray(value)) return value.map(fromUser)
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) return Tensor.wrap(value as TypedArray)
  const tensor = describedTensor(value)
  if (tensor) return tensor
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, fromUser(inner)]))
  const what =
    typeof value === 'object' ? `a ${value.constructor.name}` : value === undefined ? 'undefined' : `a ${typeof value}`
  throw new BatchscopeError(
    'NOT_SERIALISABLE',
    `it returned ${what}.\nReturn tensors, typed arrays, numbers, strings, Buffers or null, or arrays and plain objects of those.`,
  )
}
