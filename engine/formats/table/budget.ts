import { formatBytes, formatCount } from '../../errors/wording.js'
import { memoryLimit } from '../../runtime/memory.js'
import { limitError, LIMITS } from '../../storage/limits.js'

/** Anything this small is allowed, without asking the system how much memory there is. */
export const SMALL_BYTES = 2 ** 23
/** A thread's JavaScript heap is only a few times this, however large the machine. */
const LARGEST_VALUE_BYTES = 2 ** 30
/** A row's offset, the copies made as it is stored and shared, and its place in an epoch's order. */
const ROW_BYTES = 40

export const MORE_MEMORY = 'allow more memory, where BATCHSCOPE_MEMORY_LIMIT or the job limits it'

/** The most that is read in one piece. Several threads each hold one, in stored and in decoded form. */
export function pieceLimit(): number {
  return Math.max(SMALL_BYTES, Math.floor(memoryLimit() / 16))
}

/** The longest line, row or text member. */
export function lineLimit(): number {
  return Math.min(LIMITS.lineBytes, pieceLimit())
}

/** Roughly what each part of a nested value takes on the heap. */
export const HEAP_BYTES = { scalar: 16, container: 80 } as const

/** For a nested value that has grown to `bytes`: a clause that says it is too large, or undefined. */
export function oversizedValue(bytes: number): string | undefined {
  if (bytes <= SMALL_BYTES) return undefined
  const limit = Math.min(LARGEST_VALUE_BYTES, pieceLimit())
  return bytes > limit ? `so many nested values that they pass the memory limit of ${formatBytes(limit)}` : undefined
}

/** `rows` counts those of the text files indexed so far. */
export function checkRowCount(file: string, rows: number): void {
  const limit = Math.floor(Math.max(SMALL_BYTES, memoryLimit()) / ROW_BYTES)
  if (rows <= limit) return
  const cause = `the dataset has more than the limit of ${formatCount(limit)} rows, whose index must fit in memory`
  throw limitError(file, cause, `Open fewer rows, or ${MORE_MEMORY}.`)
}
