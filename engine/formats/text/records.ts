import path from 'node:path'
import type { RawValue } from '../../dataset/sample.js'
import { formatBytes } from '../../errors/wording.js'
import { asBuffer, uninitialisedBytes } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import type { DataFile } from '../../storage/file-ref.js'
import type { IndexContext } from '../format.js'
import { appendTo, filesBySplit } from '../splits.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { openBytes } from '../../storage/storage.js'
import { checkRowCount, lineLimit } from '../table/budget.js'
import type { StoredRows, TableLayout } from '../table/layout.js'
import { extentOf } from '../../storage/ahead.js'
import { withPartitionValues } from './partitioned.js'

/** Where each row starts, then where the last one ends. A row's range takes in any blank lines after it. */
export type RowOffsets = Uint32Array | Float64Array

export interface TextState {
  /** For each file. */
  offsets: RowOffsets[]
}

export const LINE_FEED = 10
export const CARRIAGE_RETURN = 13
export const MAX_COLUMNS = 100_000
const SCAN_BYTES = 2 ** 20
const READ_AHEAD_BYTES = 2 ** 18
/** A skip this short still counts as reading forwards. */
const NEAR_BYTES = 4096

export class OffsetList {
  length = 0
  private values: RowOffsets

  constructor(private readonly source: ByteSource) {
    this.values = source.size < 2 ** 32 ? new Uint32Array(1024) : new Float64Array(1024)
  }

  push(offset: number): void {
    if (this.length % 2 ** 16 === 0) checkRowCount(this.source.name, this.length)
    if (this.length === this.values.length) {
      const grown = new (this.values.constructor as Uint32ArrayConstructor)(2 * this.length)
      grown.set(this.values)
      this.values = grown
    }
    this.values[this.length++] = offset
  }

  finish(end: number): RowOffsets {
    this.push(end)
    return this.values.slice(0, this.length)
  }
}

/** Takes the whole records at the start of `bytes`, which it may not keep, and returns their length. `final` says that no bytes follow. */
export type RecordConsumer = (bytes: Buffer, offset: number, final: boolean) => number

export function longRecordError(file: string): Error {
  const cause = `a line or row is longer than the limit of ${formatBytes(lineLimit())}`
  return limitError(file, cause, 'Check for a quote that is never closed, and that each row is on a line of its own.')
}

export async function scanRecords(
  source: ByteSource,
  [start, end]: [number, number],
  report: IndexContext['report'],
  consume: RecordConsumer,
): Promise<void> {
  const label = `Indexing ${path.basename(source.name)}`
  let size = SCAN_BYTES
  let into = new Uint8Array(0)
  for (let offset = start; offset < end;) {
    report({ label, done: offset, total: end })
    const length = Math.min(size, end - offset)
    if (into.length < length) into = uninitialisedBytes(length)
    const bytes = asBuffer(await source.read(offset, length, into))
    const used = consume(bytes, offset, offset + bytes.length === end)
    if (used === 0 && size >= lineLimit()) throw longRecordError(source.name)
    if (used === 0) size = Math.min(4 * size, lineLimit())
    offset += used
  }
}

/** Indexes each split's files, within the limit on the rows of all. */
export async function indexSplits<Index extends { offsets: RowOffsets }>(
  context: IndexContext,
  indexFile: (file: DataFile, context: IndexContext) => Promise<Index>,
): Promise<Map<string, Index[]>> {
  const indexed = new Map<string, Index[]>()
  let rows = 0
  for (const [split, files] of filesBySplit(context)) {
    for (const file of files) {
      const index = await indexFile(file, context)
      checkRowCount(file.path, (rows += index.offsets.length - 1))
      appendTo(indexed, split, index)
    }
  }
  return indexed
}

export type RowParser = (
  bytes: Buffer,
  start: number,
  end: number,
  file: number,
  columns: readonly number[],
) => RawValue[]

/** Reads one row at a time when access is random, and ahead when it runs forwards. */
export function textRows({ table, offsets }: TextState & { table: TableLayout }, parse: RowParser): StoredRows {
  const sources = table.files.map(openBytes)
  // Parsers copy all that they return, so one buffer serves every read.
  let buffer = Buffer.alloc(0)
  const window = { file: -1, start: 0, length: 0 }
  let streak = 0
  // Apart from `read`, whose variables its closure would otherwise put on the heap for every row.
  function fetch(
    file: number,
    start: number,
    length: number,
    columns: readonly number[],
  ): ReturnType<StoredRows['read']> {
    const gap = window.file === file ? start - window.start : -1
    streak = gap >= 0 && gap < window.length + NEAR_BYTES ? streak + 1 : 0
    const ahead = streak === 0 ? 0 : Math.min(READ_AHEAD_BYTES, 1024 * 2 ** streak, sources[file].size - start)
    const size = Math.max(length, ahead)
    if (buffer.length < size) buffer = Buffer.allocUnsafeSlow(Math.max(size, READ_AHEAD_BYTES))
    window.file = -1
    const use = (): RawValue[] => {
      Object.assign(window, { file, start, length: size })
      return parse(buffer, 0, length, file, columns)
    }
    const read = sources[file].read(start, size, buffer)
    return read instanceof Promise ? read.then(use) : use()
  }
  const rows: StoredRows = {
    read(file, row, columns) {
      const start = offsets[file][row]
      const length = Math.min(offsets[file][row + 1] - start, LIMITS.lineBytes)
      const gap = start - window.start
      const isAtHand = window.file === file && gap >= 0 && gap + length <= window.length
      return isAtHand ? parse(buffer, gap, gap + length, file, columns) : fetch(file, start, length, columns)
    },
    extents: (file, row) =>
      extentOf(table.files[file], offsets[file][row], offsets[file][row + 1] - offsets[file][row]),
    close() {
      for (const source of sources) source.close()
    },
  }
  return withPartitionValues(rows, table)
}
