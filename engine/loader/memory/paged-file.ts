import { closeSync, constants, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { checksum } from '../../ops/kernels/checksum.js'

/*
 * A note, a header, a checksum for each page, and the pages. Each checksum covers the header too, so a file that is half
 * written, damaged, or mixed from two versions reads as absent. Writers then need no draft, no lock and no fsync.
 */

const DIGEST_BYTES = 32
const FORM_LENGTH = 5
/** The note and the source come first. After the form come the two lengths, and the header's checksum. */
const FORM_AT = 2 * DIGEST_BYTES
const CHECKSUMS_AT = FORM_AT + 4 * (FORM_LENGTH + 3)

export interface PagedContent {
  /** The digest of what it was made from. */
  source: Buffer
  /** `FORM_LENGTH` whole numbers that say what the bytes are. */
  form: number[]
  bytes: Uint8Array
  /** A read takes whole pages. */
  pageBytes: number
}

const pagesAt = (byteLength: number, pageBytes: number): number => CHECKSUMS_AT + 4 * Math.ceil(byteLength / pageBytes)
const seedOf = (head: Buffer): number => crc32(head.subarray(DIGEST_BYTES, CHECKSUMS_AT - 4))

function checksumOf(pages: Uint8Array, at: number, pageBytes: number, seed: number): number {
  return checksum(pages.subarray(at * pageBytes, (at + 1) * pageBytes), seed + at)
}

export function pagedSize({ bytes, pageBytes }: PagedContent): number {
  return pagesAt(bytes.length, pageBytes) + bytes.length
}

/** Writes over what is there. Two that write the same content at once do no harm, even to a reader. */
export function writePaged(location: string, content: PagedContent, note?: Buffer): void {
  const { source, form, bytes, pageBytes } = content
  const head = Buffer.alloc(pagesAt(bytes.length, pageBytes))
  note?.copy(head)
  let end = DIGEST_BYTES + source.copy(head, DIGEST_BYTES)
  for (const value of [...form, bytes.length, pageBytes]) end = head.writeUInt32LE(value, end)
  const seed = seedOf(head)
  end = head.writeUInt32LE(seed, end)
  for (let page = 0; end < head.length; page++) end = head.writeUInt32LE(checksumOf(bytes, page, pageBytes, seed), end)
  const descriptor = openSync(location, constants.O_WRONLY | constants.O_CREAT, 0o600)
  try {
    ftruncateSync(descriptor, pagedSize(content))
    writeFileSync(descriptor, head)
    writeFileSync(descriptor, bytes)
  } finally {
    closeSync(descriptor)
  }
}

/** A note is a digest that no checksum covers. Never fails. */
export function replaceNote(location: string, note: Buffer): void {
  try {
    writeFileSync(location, note, { flag: 'r+' })
  } catch {
    // The file is gone, or read-only.
  }
}

function fill(descriptor: number, into: Uint8Array, position: number): boolean {
  try {
    return readSync(descriptor, into, 0, into.length, position) === into.length
  } catch {
    return false
  }
}

export class PagedFile {
  readonly note: Buffer
  readonly source: Buffer
  readonly form: number[] = []
  readonly byteLength: number
  readonly pageBytes: number
  private readonly seed: number

  private constructor(
    private readonly descriptor: number,
    head: Buffer,
  ) {
    this.note = head.subarray(0, DIGEST_BYTES)
    this.source = head.subarray(DIGEST_BYTES, FORM_AT)
    for (let at = 0; at < FORM_LENGTH; at++) this.form.push(head.readUInt32LE(FORM_AT + 4 * at))
    this.byteLength = head.readUInt32LE(CHECKSUMS_AT - 12)
    this.pageBytes = head.readUInt32LE(CHECKSUMS_AT - 8)
    this.seed = head.readUInt32LE(CHECKSUMS_AT - 4)
  }

  /** What `use` gives, or undefined where the file is absent or its header damaged. */
  static with<Result>(location: string, use: (file: PagedFile) => Result): Result | undefined {
    let descriptor: number
    try {
      descriptor = openSync(location, 'r')
    } catch {
      return undefined
    }
    try {
      const head = Buffer.allocUnsafe(CHECKSUMS_AT)
      const isSound = fill(descriptor, head, 0) && head.readUInt32LE(CHECKSUMS_AT - 4) === seedOf(head)
      return isSound ? use(new PagedFile(descriptor, head)) : undefined
    } finally {
      closeSync(descriptor)
    }
  }

  /** The pages from `first` up to `end`, in the memory that `into` gives. Undefined if any is damaged. */
  read(into: (byteLength: number) => Uint8Array, first = 0, end = Infinity): Uint8Array | undefined {
    const { descriptor, byteLength, pageBytes, seed } = this
    const pages = into(Math.min(byteLength, end * pageBytes) - first * pageBytes)
    const checksums = Buffer.allocUnsafe(4 * Math.ceil(pages.length / pageBytes))
    if (!fill(descriptor, checksums, CHECKSUMS_AT + 4 * first)) return undefined
    if (!fill(descriptor, pages, pagesAt(byteLength, pageBytes) + first * pageBytes)) return undefined
    for (let at = 0; 4 * at < checksums.length; at++)
      if (checksums.readUInt32LE(4 * at) !== checksumOf(pages, at, pageBytes, seed + first)) return undefined
    return pages
  }
}
