import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type * as Koffi from 'koffi'

type Handle = object
type Out = [number]

/** The functions of turbojpeg.h that the binding has no call for. Each that gives a number gives 0 on success. */
export interface TurboJpeg {
  open: (kind: number) => Handle | null
  close: (handle: Handle) => number
  readHeader: (handle: Handle, bytes: Uint8Array, length: number) => number
  /** `readHeader`, giving width, height, subsampling and colour space. It fails on a subsampling that has no name. */
  describe: (handle: Handle, bytes: Uint8Array, length: number, ...found: [Out, Out, Out, Out]) => number
  decode: (handle: Handle, bytes: Uint8Array, length: number, into: Uint8Array, pitch: number, format: number) => number
}

/**
 * The binding's file for Windows on x64 holds the functions but does not export them, so they are called by their
 * offsets, which hold for this file alone. To find them in another, disassemble it: each function is the only one that
 * refers to the string of its own name. The linker left `tj3Get` out.
 */
export const WINDOWS_BINDING = {
  sha256: '0360027088afb1349b4fe4aaf73074a71f7dc8ca169ed964a6148a5484706e11',
  offsets: new Map([
    ['tj3Init', 0x9df0],
    ['tjDestroy', 0xabc0],
    ['tj3DecompressHeader', 0x9af0],
    ['tjDecompressHeader3', 0xaa60],
    ['tj3Decompress8', 0x9380],
  ]),
}

type Find = (name: string, result: string, parameters: Koffi.TypeSpec[]) => unknown

/** On macOS the file exports them itself, and on Linux the library that it is linked to does. */
function byName(koffi: typeof Koffi, file: string): Find {
  const library = koffi.load(file)
  return (name, result, parameters) => library.func(name, result, parameters)
}

function byOffset(koffi: typeof Koffi, file: string): Find | undefined {
  if (createHash('sha256').update(readFileSync(file)).digest('hex') !== WINDOWS_BINDING.sha256) return undefined
  const start: unknown = koffi.load('kernel32.dll').func('void *LoadLibraryW(str16)')(file)
  if (!start) return undefined
  return (name, result, parameters): unknown => {
    const offset = WINDOWS_BINDING.offsets.get(name)
    return offset && koffi.decode(start, offset, koffi.proto(result, parameters))
  }
}

/** Reaches the libjpeg-turbo that comes with `@julusian/jpeg-turbo`. */
export function bindTurboJpeg(koffi: typeof Koffi): TurboJpeg | undefined {
  const load = createRequire(import.meta.url)
  load('@julusian/jpeg-turbo')
  const file = Object.keys(load.cache).find((loaded) => /@julusian.jpeg-turbo\b.*\.node$/.test(loaded))!
  const find = (process.platform === 'win32' ? byOffset : byName)(koffi, file)
  if (!find) return undefined
  const [pointer, out] = ['void *', koffi.out('int *')]
  return {
    open: find('tj3Init', pointer, ['int']),
    close: find('tjDestroy', 'int', [pointer]),
    readHeader: find('tj3DecompressHeader', 'int', [pointer, pointer, 'size_t']),
    describe: find('tjDecompressHeader3', 'int', [pointer, pointer, 'unsigned long', out, out, out, out]),
    decode: find('tj3Decompress8', 'int', [pointer, pointer, 'size_t', pointer, 'int', 'int']),
  } as TurboJpeg
}
