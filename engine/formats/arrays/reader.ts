import { columnRow } from '../../dataset/dense-column.js'
import type { DenseColumn, SampleReader } from '../../dataset/description.js'
import type { Value } from '../../dataset/sample.js'
import { elementReader } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { runAt, runStarts } from '../runs.js'
import { openBytes } from '../../storage/storage.js'
import { extentOf } from '../../storage/ahead.js'
import type { Extent } from '../../dataset/remote.js'
import type { Column, Part } from './arrange.js'
import { rowBytesOf, readRows, rowShapeOf } from './stored-array.js'
import { stringsOf } from './values.js'

export interface ArrayColumn extends Column {
  /** Absent where the rows stay on disk. */
  loaded?: DenseColumn
}

export interface ArraysState {
  /** The first gives the samples' keys. */
  columns: ArrayColumn[]
  /** The split's name, where its files hold other splits too and `FILE#ROW` would name a sample in each. */
  sharedSplit?: string
}

export const ARRAY_READER = import.meta.url

class ColumnReader {
  private readonly starts
  private readonly sources

  constructor(private readonly column: ArrayColumn) {
    this.starts = runStarts(column.parts.map(({ shape }) => shape[0]))
    this.sources = column.parts.map(({ file }) => openBytes(file))
  }

  get dense(): DenseColumn | undefined {
    return this.column.parts[0].characters === undefined ? this.column.loaded : undefined
  }

  locate(index: number): { at: number; part: Part; row: number } {
    const at = runAt(this.starts, index)
    return { at, part: this.column.parts[at], row: index - this.starts[at] }
  }

  async read(index: number): Promise<Value> {
    const { at, part, row } = this.locate(index)
    const { loaded } = this.column
    const tensor = loaded ? columnRow(loaded, index) : Tensor.zeros(part.dtype, rowShapeOf(part))
    if (!loaded) await readRows(this.sources[at], part, row, tensor.bytes)
    if (part.characters !== undefined) return stringsOf(tensor, part.file.path)
    return tensor.shape.length === 0 ? elementReader(tensor.dtype, tensor.data)(0) : tensor
  }

  extents(index: number): Extent[] {
    const { part, row } = this.locate(index)
    return this.column.loaded ? [] : extentOf(part.file, part.offset + row * rowBytesOf(part), rowBytesOf(part))
  }

  close(): void {
    for (const source of this.sources) source.close()
  }
}

export function createReader({ columns, sharedSplit }: ArraysState): SampleReader {
  const readers = new Map(columns.map((column) => [column.field, new ColumnReader(column)]))
  const [first] = readers.values()
  return {
    async read(index, fields) {
      const entries: [string, Value][] = []
      for (const field of fields) entries.push([field, await readers.get(field)!.read(index)])
      return Object.fromEntries(entries)
    },
    extents: (index, fields) => fields.flatMap((field) => readers.get(field)!.extents(index)),
    key(index) {
      const { part, row } = first.locate(index)
      return `${part.key}${sharedSplit === undefined ? '' : `/${sharedSplit}`}#${row}`
    },
    file: (index) => first.locate(index).part.file.path,
    denseColumn: (field) => readers.get(field)?.dense,
    close: () => readers.forEach((reader) => reader.close()),
  }
}
