import { asBuffer } from '../runtime/memory.js'
import { checkIndex, openReader, type DatasetDescription, type SampleReader } from './description.js'
import type { Field, RawValue, Sample, Value } from './sample.js'

/** Turns a field's encoded media into a tensor. */
export type Decoder = (raw: RawValue, field: Field) => Value | Promise<Value>

/** A dataset that a `DataLoader` can read from its workers. */
export class Dataset {
  private reader?: Promise<SampleReader>

  /** @internal */
  constructor(
    private readonly description: DatasetDescription,
    /** @internal */
    readonly decoder?: Decoder,
  ) {}

  get length(): number {
    return this.description.length
  }

  get fields(): readonly Field[] {
    return this.description.fields
  }

  /** One sample, decoded and with no transforms. Its tensors may be views of the dataset: do not write to them. */
  get(index: number): Sample | Promise<Sample> {
    return this.read(index)
  }

  /** An opaque form of the dataset that `postMessage` can send without copying its shared memory. */
  describe(): DatasetDescription {
    return this.description
  }

  private async read(index: number): Promise<Sample> {
    checkIndex(index, this.length)
    const names = this.fields.map(({ name }) => name)
    const reader = this.reader ?? openReader(this.description)
    // A reader takes one read at a time, so the next waits for this one.
    const reading = reader.then((opened) => opened.read(index, names))
    this.reader = reading.catch(() => undefined).then(() => reader)
    this.reader.catch(() => undefined)
    const raw = await reading
    const entries: [string, Value][] = []
    for (const field of this.fields) {
      const value = (await this.decoder?.(raw[field.name], field)) ?? (raw[field.name] as Value)
      // To `collate` and to modules, only a Buffer is bytes.
      entries.push([field.name, value instanceof Uint8Array ? asBuffer(value) : value])
    }
    return inSampleForm(Object.fromEntries(entries))
  }
}

/** Gives the parts of a tuple the field names "0", "1" and so on, and a lone value the name "value". */
export function asRecord(value: Value): Sample {
  if (Array.isArray(value)) return Object.fromEntries(value.entries())
  const plain = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
  return plain ? (value as Sample) : { value }
}

/** Makes a record that came from a tuple an array again, so that `const [x, y] = sample` works. */
export function inSampleForm<Fields extends Sample>(record: Fields): Fields {
  const isTuple =
    '0' in record &&
    Object.keys(record).every((name, at) => name === String(at) || /__(index__|lengths|mask)$/.test(name))
  return isTuple ? Object.assign([], record) : record
}
