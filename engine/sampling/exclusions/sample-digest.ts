import { createHash } from 'node:crypto'
import type { SampleReader } from '../../dataset/description.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { Tensor } from '../../tensor/tensor.js'

export interface SampleDigest {
  digest: string
  /** How much had to be read for it. */
  bytes: number
}

/** A column's type is inferred from all its rows, so 1, 1.0 and "1" must count as one value. */
function scalarText(value: string | number | bigint | boolean | null): string {
  const text = String(value ?? '').trim()
  if (/^-?\d+$/.test(text)) return String(BigInt(text))
  if (/^(true|false)$/i.test(text)) return text.toLowerCase()
  return text !== '' && Number.isFinite(Number(text)) ? String(Number(text)) : text
}

function partsOf(value: RawValue): (string | Uint8Array)[] {
  if (value instanceof Encoded || value instanceof Tensor) return [value.bytes]
  if (value instanceof Uint8Array) return [value]
  if (typeof value !== 'object' || value === null) return [scalarText(value)]
  return ['[', ...Object.entries(value).flatMap(([name, inner]) => [name, ...partsOf(inner)]), ']']
}

/** A row is all of its cells. A file is its own bytes, since its label's number depends on the other classes. */
async function contentOf(reader: SampleReader, fields: Field[], index: number, isRow: boolean): Promise<RawValue[]> {
  if (isRow && reader.readStored) return reader.readStored(index)
  const read = isRow ? fields : fields.filter(({ kind }) => kind === 'image' || kind === 'audio').slice(0, 1)
  const names = read.map(({ name }) => name)
  const values = Object.values(await reader.read(index, names))
  return isRow ? values : values.filter((value) => value instanceof Encoded)
}

/** Stored configs hold these digests, so what goes into them must not change. */
export async function digestSample(
  reader: SampleReader,
  fields: Field[],
  index: number,
  isRow: boolean,
): Promise<SampleDigest> {
  const content = await contentOf(reader, fields, index, isRow).catch((error: unknown) => {
    rethrowUnlessSampleFault(error)
    return ['unreadable']
  })
  const hash = createHash('sha256')
  let bytes = 0
  for (const part of content.flatMap(partsOf)) {
    hash.update(`${part.length}:`).update(part)
    bytes += part.length
  }
  return { digest: hash.digest('hex').slice(0, 16), bytes }
}
