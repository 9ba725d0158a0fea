/*
 * An index file is a signature line, a SHA-256 of the sources' stamps and the body, the body's length, and the body.
 * The bytes of its typed arrays follow, so that each is read straight into shared memory. The body has their checksums.
 */

import { createHash } from 'node:crypto'
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { DefaultDeserializer, DefaultSerializer } from 'node:v8'
import { crc32 } from 'node:zlib'
import { sharedBytes } from '../../runtime/memory.js'

const SIGNATURE = Buffer.from('batchscope index 2\n')
const LENGTH_AT = SIGNATURE.length + 32
const BODY_START = LENGTH_AT + 4

type ArrayNote = [type: 'Uint8Array', byteLength: number, checksum: number]

class IndexWriter extends DefaultSerializer {
  readonly arrays: Uint8Array[] = []

  _writeHostObject(array: Uint8Array): void {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
    this.arrays.push(bytes)
    this.writeValue([array[Symbol.toStringTag], bytes.length, crc32(bytes)] satisfies ArrayNote)
  }
}

class IndexReader extends DefaultDeserializer {
  constructor(
    body: Buffer,
    private readonly descriptor: number,
  ) {
    super(body)
  }

  _readHostObject(): ArrayBufferView {
    const [type, byteLength, checksum] = this.readValue() as ArrayNote
    const bytes = sharedBytes(byteLength)
    if (readSync(this.descriptor, bytes) < byteLength || crc32(bytes) !== checksum) throw new Error('Damaged index')
    return new globalThis[type](bytes.buffer)
  }
}

function headerOf(stamps: string, body: Uint8Array): Buffer {
  const header = Buffer.concat([SIGNATURE, createHash('sha256').update(stamps).update(body).digest()], BODY_START)
  header.writeUInt32LE(body.length, LENGTH_AT)
  return header
}

/** The file's bytes, in parts. */
export function encodeIndex(index: unknown, stamps: string, asJson?: boolean): Uint8Array[] {
  const writer = new IndexWriter()
  writer.writeHeader()
  if (!asJson) writer.writeValue(index)
  const body = asJson ? Buffer.from(JSON.stringify(index)) : writer.releaseBuffer()
  return [headerOf(stamps, body), body, ...writer.arrays]
}

/** Throws when the file is absent, damaged, or has other stamps. */
export function readIndex(location: string, stamps: string, asJson?: boolean): unknown {
  const descriptor = openSync(location, 'r')
  try {
    const header = Buffer.alloc(BODY_START)
    readSync(descriptor, header)
    const body = Buffer.alloc(Math.min(header.readUInt32LE(LENGTH_AT), fstatSync(descriptor).size))
    readSync(descriptor, body)
    if (!headerOf(stamps, body).equals(header)) throw new Error('Damaged or outdated index')
    if (asJson) return JSON.parse(body.toString())
    const reader = new IndexReader(body, descriptor)
    reader.readHeader()
    return reader.readValue()
  } finally {
    closeSync(descriptor)
  }
}
