import { createHash } from 'node:crypto'
import { crc32 } from 'node:zlib'
import { elementReader } from '../tensor/elements.js'
import { columnRow } from './dense-column.js'
import type { DatasetDescription, DenseColumn, SampleReader } from './description.js'
import type { Field, RawSample, Value } from './sample.js'

interface ColumnsState {
  columns: Map<string, DenseColumn>
  scalars: Set<string>
  keyPrefix: string
  file?: string
}

export interface ColumnSource {
  /** The file's POSIX path from the dataset's root, which makes keys `name#row`. */
  name: string
  file: string
}

/** Hashes the start and end of each segment: enough to tell datasets apart without reading gigabytes. */
export function fingerprintOf(summary: unknown, segments: readonly Uint8Array[]): string {
  const hash = createHash('sha256').update(JSON.stringify(summary))
  for (const segment of segments) hash.update(segment.subarray(0, 65_536)).update(segment.subarray(-65_536))
  return hash.digest('hex').slice(0, 16)
}

/** Unlike a fingerprint, it reads every byte. */
export function digestOfSegments(fingerprint: string, segments: readonly Uint8Array[]): string {
  return fingerprintOf([fingerprint, segments.map((segment) => crc32(segment))], [])
}

/** Describes a dataset that lies whole in shared memory, one column for each of `fields`, in the same order. */
export function describeColumns(
  fields: Field[],
  columns: DenseColumn[],
  length: number,
  source?: ColumnSource,
): DatasetDescription {
  const state: ColumnsState = {
    columns: new Map(fields.map(({ name }, at) => [name, columns[at]])),
    scalars: new Set(fields.filter(({ kind }) => kind === 'label' || kind === 'number').map(({ name }) => name)),
    keyPrefix: `${source?.name ?? ''}#`,
    file: source?.file,
  }
  const segments = columns.flatMap((column) => column.segments)
  const fingerprint = fingerprintOf([length, fields], segments)
  return {
    reader: import.meta.url,
    state,
    length,
    fields,
    fingerprint,
    digest: digestOfSegments(fingerprint, segments),
  }
}

export function createReader({ columns, scalars, keyPrefix, file }: ColumnsState): SampleReader {
  const valueAt = (field: string, index: number): Value => {
    const row = columnRow(columns.get(field)!, index)
    return scalars.has(field) ? elementReader(row.dtype, row.data)(0) : row
  }
  return {
    read(index, fields): RawSample {
      return Object.fromEntries(fields.map((field) => [field, valueAt(field, index)]))
    },
    key: (index) => keyPrefix + index,
    file: file === undefined ? undefined : () => file,
    denseColumn: (field) => columns.get(field),
  }
}
