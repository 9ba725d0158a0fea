import type { Sample, Value } from '../../dataset/sample.js'
import { preferHugePages } from '../../runtime/huge-pages.js'
import { alignUp, copyOf, uninitialisedBytes } from '../../runtime/memory.js'
import { RingTensor, Tensor } from '../../tensor/tensor.js'
import { isPacked, pack, unpack, type Packed, type Place } from '../memory/packing.js'
import { readRegion, writeRegion, type Region } from '../memory/region.js'

/** Smaller tensors travel in the report. */
const LEAST_OUTPUT_BYTES = 2 ** 16
const ALIGNMENT = 64

export type Values = Record<string, Value | RingTensor>

/** What a worker collated, on its way to the thread that owns the loader. */
export interface Collated {
  /** The entries that each field gave, by the field's place in the layout. */
  parts: Map<number, [string, Packed][]>
  /** What they asked of the slot's output, whether or not it had the room. */
  outputBytes: number
}

/** A column of numbers may yet be cast to the first batch's dtype, so it must not lie in a file. */
function isLarge(value: Value): boolean {
  return value instanceof Tensor && value.shape.length > 1 && value.bytes.length >= LEAST_OUTPUT_BYTES
}

/** Puts one batch's large tensors into the slot's output, as far as they fit, and hands over all others. */
export class OutputWriter {
  readonly transfers = new Set<ArrayBuffer>()
  private used = 0

  constructor(private readonly output?: Region) {}

  /** Lets a tensor be stacked where it will stay. */
  readonly allocate = (byteLength: number): Uint8Array => {
    const { output } = this
    if (output instanceof Uint8Array && byteLength >= LEAST_OUTPUT_BYTES && this.fits(byteLength))
      return readRegion(output, this.reserve(byteLength), byteLength)
    const bytes = uninitialisedBytes(byteLength)
    preferHugePages(bytes)
    return bytes
  }

  /** `mayTake` says that nothing else refers to these tensors. */
  pack(given: Map<number, Sample>, mayTake: boolean): Collated {
    const transfer = (bytes: Uint8Array): Uint8Array => {
      const isWhole = bytes.buffer instanceof ArrayBuffer && bytes.length === bytes.buffer.byteLength
      const own = mayTake && isWhole ? bytes : copyOf(bytes)
      this.transfers.add(own.buffer as ArrayBuffer)
      return own
    }
    const place = (bytes: Uint8Array): Place => {
      const { output } = this
      if (output instanceof Uint8Array && bytes.buffer === output.buffer) return bytes.byteOffset - output.byteOffset
      const [fits, offset] = [this.fits(bytes.length), this.reserve(bytes.length)]
      if (!fits) return transfer(bytes)
      writeRegion(output!, offset, bytes)
      return offset
    }
    const parts: Collated['parts'] = new Map()
    for (const [field, entries] of given) {
      parts.set(
        field,
        Object.entries(entries).map(([name, value]) => [name, pack(value, isLarge(value) ? place : transfer)]),
      )
    }
    return { parts, outputBytes: this.used }
  }

  private fits(byteLength: number): boolean {
    return this.used + byteLength <= (this.output?.byteLength ?? 0)
  }

  private reserve(byteLength: number): number {
    const offset = this.used
    this.used = alignUp(offset + byteLength, ALIGNMENT)
    return offset
  }
}

export function unpackCollated(entries: [string, Packed][], output: Region | undefined): Values {
  const valueOf = (packed: Packed): Value | RingTensor =>
    output && 'fd' in output && isPacked(packed, 'tensor') && typeof packed.at === 'number'
      ? new RingTensor(packed.dtype, packed.shape, output.offset + packed.at, packed.quantization)
      : (unpack(packed, (offset, length) => readRegion(output!, offset, length)) as Value)
  return Object.fromEntries(entries.map(([name, packed]) => [name, valueOf(packed)]))
}
