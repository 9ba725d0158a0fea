import { BatchscopeError } from '../errors/errors.js'
import { optionalFunctions } from './foreign.js'
import { guardNative } from './thread-gate.js'

const READ_AND_WRITE = 3
const MAP_SHARED = 1

const system = optionalFunctions((koffi) => {
  const library = koffi.load(null)
  return {
    addressOf: (bytes: Uint8Array): number => Number(koffi.address(bytes)),
    write: library.func('memcpy', 'void', ['uintptr_t', 'const void *', 'size_t']),
    map: library.func('intptr_t mmap(uintptr_t, size_t, int, int, int, long)') as (
      ...given: number[]
    ) => number | bigint,
    read: library.func('memcpy', 'void', ['void *', 'uintptr_t', 'size_t']),
  }
})

export function hasAddresses(): boolean {
  return system() !== undefined
}

function functions(): NonNullable<ReturnType<typeof system>> {
  const bound = system()
  if (bound) return bound
  throw new BatchscopeError('MACHINE_FAULT', 'A thread could not load koffi.\nCheck the limit on open files.')
}

/**
 * Where memory lies in the process, so that other threads can reach it though it is not shared. Its owner must keep it
 * alive, and in place, until they are done.
 */
export function addressOf(bytes: Uint8Array): number {
  const { addressOf: find } = functions()
  return guardNative(() => find(bytes))
}

/** Maps part of a file for as long as the process lasts. Undefined where that fails. */
export function mapFile(fd: number, offset: number, byteLength: number): number | undefined {
  const map = system()?.map
  const address = map && Number(guardNative(() => map(0, byteLength, READ_AND_WRITE, MAP_SHARED, fd, offset)))
  return address === -1 ? undefined : address
}

export function writeAt(address: number, bytes: Uint8Array): void {
  const { write } = functions()
  guardNative(() => void write(address, bytes, bytes.length))
}

export function readAt(address: number, into: Uint8Array): void {
  const { read } = functions()
  guardNative(() => void read(into, address, into.length))
}
