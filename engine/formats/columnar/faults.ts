import { BatchscopeError, messageOf, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { formatBytes, formatCount } from '../../errors/wording.js'
import { MAX_BUFFER_BYTES, threadMemory } from '../../runtime/memory.js'
import { corruptError, unsupportedError } from '../../storage/data-errors.js'
import { limitError } from '../../storage/limits.js'
import { MORE_MEMORY, SMALL_BYTES } from '../table/budget.js'

/** The values of one column in one row group, list elements included. */
export const MAX_CHUNK_VALUES = 2 ** 30

/* Decoders do not know which file they are in. They throw a clause, and `placeFault` makes it a message. */

export function check(sound: unknown, fault: string): asserts sound {
  if (!sound) throw new BatchscopeError('DATA_CORRUPT', fault)
}

export function unsupported(what: string): never {
  throw new BatchscopeError('FORMAT_UNSUPPORTED', `${what}, which is not supported`)
}

export function tooLarge(what: string): never {
  throw new BatchscopeError('LIMIT_EXCEEDED', what)
}

export function checkMemory(bytes: number): void {
  if (bytes <= SMALL_BYTES || bytes <= threadMemory()) return
  const cause = `decoding takes about ${formatBytes(bytes)} at once, and a thread may use ${formatBytes(threadMemory())}`
  throw new BatchscopeError('MEMORY_LIMIT', cause)
}

export function checkBytes(bytes: number): number {
  check(Number.isInteger(bytes) && bytes >= 0, 'a size is negative')
  if (bytes > MAX_BUFFER_BYTES)
    tooLarge(`it takes ${formatBytes(bytes)}, and the limit is ${formatBytes(MAX_BUFFER_BYTES)}`)
  checkMemory(bytes)
  return bytes
}

export function checkCount(count: number): number {
  check(Number.isInteger(count) && count >= 0, 'a count is negative')
  if (count <= MAX_CHUNK_VALUES) return count
  tooLarge(`it claims ${formatCount(count)} values at once, and the limit is ${formatCount(MAX_CHUNK_VALUES)}`)
}

/** Whatever a decoder or its library threw, as an error that names the file. */
export function placeFault(error: unknown, file: string, part: string): BatchscopeError {
  const code = error instanceof BatchscopeError ? error.code : undefined
  const cause = `in ${part}, ${messageOf(error)}`
  if (error instanceof BatchscopeError && (error.details.path || error.message.includes('\n'))) return error
  if (code === 'MEMORY_LIMIT') {
    const fix = `Lower "workers", load fewer "dataset.fields", write it in smaller row groups, or ${MORE_MEMORY}.`
    return new BatchscopeError(code, `Cannot read ${file}: ${cause}.\n${fix}`, { path: file })
  }
  rethrowUnlessSampleFault(error)
  if (code === 'FORMAT_UNSUPPORTED') return unsupportedError(file, cause, 'Write the file again with pyarrow.')
  if (code === 'LIMIT_EXCEEDED') return limitError(file, cause, 'If it is not damaged, write it in smaller row groups.')
  return corruptError(file, code ? cause : `${part} is damaged (${messageOf(error)})`)
}
