import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { BatchscopeError } from '../../errors/errors.js'
import { corrupt } from '../problems.js'

// The package's own wrapper refuses CMYK and unusual subsampling, and hides libjpeg's messages. Its WebAssembly
// build of libjpeg-turbo does neither, so that is called directly.
const WASM_FILE = '@cwasm/jpeg-turbo/jpeg-turbo.wasm'
const PIXEL_FORMATS = { 1: 6, 3: 0, 4: 11 } as const
const NO_ERROR = 'No error'
const MESSAGE_BYTES = 200
/** WebAssembly memory never shrinks, so an instance that a huge image has grown is let go. */
const MOST_KEPT_BYTES = 128 * 2 ** 20

interface TurboExports {
  memory: WebAssembly.Memory
  malloc(bytes: number): number
  free(pointer: number): void
  tjInitDecompress(): number
  tjDestroy(handle: number): number
  /** Takes handle, source, its length, target, width, pitch, height, pixel format and flags. */
  tjDecompress2(...parameters: number[]): number
}

interface Instance {
  turbo: TurboExports
  /** Where the library keeps its latest message. */
  messageOffset: number
}

let compiled: WebAssembly.Module | undefined
let idle: Instance | undefined

function instantiate(): Instance {
  compiled ??= new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve(WASM_FILE)))
  const stop = (): never => {
    throw new Error('libjpeg stopped')
  }
  const { exports } = new WebAssembly.Instance(compiled, {
    env: { setjmp: () => 0, longjmp: stop },
    wasi_snapshot_preview1: {
      environ_sizes_get: () => 0,
      environ_get: stop,
      proc_exit: stop,
      fd_close: stop,
      fd_seek: stop,
      fd_write: stop,
    },
  })
  const turbo = exports as unknown as TurboExports
  // No function gives the message, but its buffer is the only one that starts as these words and then zeros.
  const initial = Buffer.alloc(MESSAGE_BYTES).fill(NO_ERROR, 0, NO_ERROR.length)
  return { turbo, messageOffset: Buffer.from(turbo.memory.buffer).indexOf(initial) }
}

function latestMessage({ turbo, messageOffset }: Instance): string {
  return Buffer.from(turbo.memory.buffer, messageOffset, MESSAGE_BYTES).toString('latin1').split('\0')[0]
}

function outOfMemory(): BatchscopeError {
  return new BatchscopeError(
    'MACHINE_FAULT',
    'There is not enough memory to decode the JPEG.\nLower "workers", or resize the image.',
  )
}

function reserve(turbo: TurboExports, bytes: number): number {
  const pointer = turbo.malloc(bytes) >>> 0
  if (pointer === 0) throw outOfMemory()
  return pointer
}

export interface WasmTarget {
  width: number
  height: number
  channels: keyof typeof PIXEL_FORMATS
  pixels: Uint8Array
}

/** Decodes with the accurate inverse DCT, as Pillow does. Returns libjpeg's first warning, if it had one. */
export function decodeInWasm(bytes: Uint8Array, { width, height, channels, pixels }: WasmTarget): string | undefined {
  const instance = idle ?? instantiate()
  const { turbo } = instance
  // An error leaves the instance's stack and heap as they were at that moment, so it is only reused after success.
  idle = undefined
  const source = reserve(turbo, bytes.length)
  const target = reserve(turbo, pixels.length)
  new Uint8Array(turbo.memory.buffer).set(bytes, source)
  const handle = turbo.tjInitDecompress()
  let status: number
  try {
    status = turbo.tjDecompress2(handle, source, bytes.length, target, width, 0, height, PIXEL_FORMATS[channels], 0)
  } catch {
    const report = latestMessage(instance)
    throw /insufficient memory|allocation fail/i.test(report)
      ? outOfMemory()
      : corrupt('JPEG', `libjpeg reports "${report}"`)
  }
  const warning = status === 0 ? undefined : latestMessage(instance)
  pixels.set(new Uint8Array(turbo.memory.buffer, target, pixels.length))
  turbo.tjDestroy(handle)
  turbo.free(target)
  turbo.free(source)
  if (turbo.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle = instance
  return warning
}
