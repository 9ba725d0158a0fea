import { hasText } from '../bytes.js'
import { corrupt, truncated } from '../problems.js'

/** Byte sizes of the types BYTE, SHORT, LONG and UNDEFINED. */
const INTEGER_SIZES: Partial<Record<number, number>> = { 1: 1, 3: 2, 4: 4, 7: 1 }
const ENTRY_BYTES = 12

export function isTiff(bytes: Uint8Array): boolean {
  return hasText(bytes, 'II*\0') || hasText(bytes, 'MM\0*')
}

/** The tags of the first image in a TIFF structure, which is also the form that EXIF takes. */
export class TiffDirectory {
  readonly littleEndian: boolean
  private readonly entries = new Map<number, number>()

  constructor(private readonly bytes: Buffer) {
    this.littleEndian = bytes[0] === 0x49
    const start = this.integerAt(4, 4)
    const count = this.integerAt(start, 2)
    for (let entry = 0; entry < count; entry++) {
      const offset = start + 2 + entry * ENTRY_BYTES
      this.entries.set(this.integerAt(offset, 2), offset)
    }
  }

  /** Empty for a tag that is absent. */
  values(tag: number): number[] {
    const entry = this.entries.get(tag)
    if (entry === undefined) return []
    const size = INTEGER_SIZES[this.integerAt(entry + 2, 2)]
    if (!size) throw corrupt('TIFF', `tag ${tag} does not hold whole numbers`)
    const count = this.integerAt(entry + 4, 4)
    const start = count * size <= 4 ? entry + 8 : this.integerAt(entry + 8, 4)
    if (start + count * size > this.bytes.length) throw truncated('TIFF', `tag ${tag} lies past its end`)
    return Array.from({ length: count }, (_, at) => this.integerAt(start + at * size, size))
  }

  value(tag: number, fallback: number): number {
    return this.values(tag)[0] ?? fallback
  }

  private integerAt(offset: number, size: number): number {
    if (offset + size > this.bytes.length) throw truncated('TIFF', 'its directory lies past its end')
    return this.littleEndian ? this.bytes.readUIntLE(offset, size) : this.bytes.readUIntBE(offset, size)
  }
}
