import { addressOf } from './addresses.js'
import { optionalFunctions } from './foreign.js'
import { guardNative } from './thread-gate.js'

const MADV_HUGEPAGE = 14
const HUGE_PAGE_BYTES = 2 ** 21

const system = optionalFunctions((koffi) => ({
  advise: koffi.load(null).func('int madvise(uintptr_t, size_t, int)') as (...range: number[]) => number,
}))

/**
 * Asks Linux to map large new memory 2 MiB at a time, as NumPy does. Mapping it in pages of 4 KiB takes longer than
 * filling it. It is only advice, so a refusal is ignored.
 */
export function preferHugePages(bytes: Uint8Array): void {
  const functions = bytes.length >= 2 * HUGE_PAGE_BYTES && system()
  if (!functions) return
  const address = addressOf(bytes)
  guardNative(() => {
    const start = Math.ceil(address / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES
    const end = Math.floor((address + bytes.length) / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES
    functions.advise(start, end - start, MADV_HUGEPAGE)
  })
}
