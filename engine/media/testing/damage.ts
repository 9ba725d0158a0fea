import fc from 'fast-check'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'

/** The code of the error that `action` throws, if any. An error without a code is thrown on. */
export function codeOf(action: () => unknown): ErrorCode | undefined {
  try {
    action()
    return undefined
  } catch (error) {
    if (error instanceof BatchscopeError) return error.code
    throw error
  }
}

/** One of `originals` with a few bytes changed, often in its header, and sometimes cut short. */
export function damaged(originals: readonly Uint8Array[]): fc.Arbitrary<Uint8Array> {
  return fc.constantFrom(...originals).chain((original) => {
    const anywhere = fc.nat(original.length - 1)
    const change = fc.tuple(fc.oneof(fc.nat(63), anywhere), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 255)))
    return fc.tuple(fc.array(change, { maxLength: 4 }), fc.option(anywhere, { freq: 2 })).map(([changes, length]) => {
      const bytes = new Uint8Array(original.subarray(0, length ?? original.length))
      for (const [offset, value] of changes) bytes[offset] = value
      return bytes
    })
  })
}
