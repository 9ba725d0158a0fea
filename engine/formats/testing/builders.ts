import { buffer } from 'node:stream/consumers'
import { Readable } from 'node:stream'
import tarStream, { type Header } from 'tar-stream'

export function idxFile(shape: number[], data: ArrayLike<number>, type = 0x08) {
  const header = Buffer.alloc(4 + 4 * shape.length)
  header.set([0, 0, type, shape.length])
  shape.forEach((size, axis) => header.writeUInt32BE(size, 4 + 4 * axis))
  return Buffer.concat([header, Uint8Array.from(data)])
}

export function npyFile(shape: number[], data: ArrayLike<number>, description = '|u1', fortran = false) {
  const sizes = shape.map((size) => `${size},`).join(' ')
  const header = `{'descr': '${description}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${sizes}), }\n`
  return Buffer.concat([
    Buffer.from('\x93NUMPY\x01\x00', 'latin1'),
    Buffer.from(Uint16Array.of(header.length).buffer),
    Buffer.from(header),
    Uint8Array.from(data),
  ])
}

export function safetensorsFile(header: object, data: ArrayLike<number>) {
  const json = Buffer.from(JSON.stringify(header))
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, Uint8Array.from(data)])
}

export type TarMember = [name: string, content: string | Buffer, header?: Partial<Header>]

/** A tar file as tar-stream writes it: ustar, with PAX headers for long or non-ASCII names. */
export async function tarFile(members: TarMember[]) {
  const pack = tarStream.pack()
  for (const [name, content, header] of members) {
    if (header?.type) pack.entry({ name, mtime: new Date(0), ...header })
    else pack.entry({ name, mtime: new Date(0), ...header }, content)
  }
  pack.finalize()
  return buffer(Readable.from(pack))
}

/** Rewrites part of the tar header at `start`, and its checksum to match. */
export function patchTarHeader(tar: Buffer, start: number, offset: number, bytes: ArrayLike<number>) {
  const patched = Buffer.from(tar)
  const header = patched.subarray(start, start + 512)
  header.set(bytes, offset)
  header.fill(' ', 148, 156)
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, '0')}\0`,
    148,
  )
  return patched
}
