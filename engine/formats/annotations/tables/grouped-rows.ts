import { openReader, type DatasetDescription, type SampleReader } from '../../../dataset/description.js'
import type { Field, RawValue } from '../../../dataset/sample.js'
import { plain } from './cells.js'

/** A table with a row for each box, as one with a row for each image. */
export interface GroupedState {
  base: DatasetDescription
  image: string
  /** Each image's first row, and then those that hold its boxes. */
  groups: number[][]
  /** The columns that become lists, with a value for each box. */
  listed: Field[]
  /** The column that is blank in a row with no box. */
  boxColumn: string
}

export const GROUPED_READER = import.meta.url

export function groupedIn({ reader, state }: DatasetDescription): GroupedState | undefined {
  return reader === GROUPED_READER ? (state as GroupedState) : undefined
}

export async function createReader({ base: table, groups, listed }: GroupedState): Promise<SampleReader> {
  const base = await openReader(table)
  const first = (index: number): number => groups[index][0]
  return {
    async read(index, fields) {
      const lists = fields.filter((field) => listed.some(({ name }) => name === field))
      const rows: Record<string, RawValue>[] = []
      for (const row of lists.length > 0 ? groups[index].slice(1) : []) rows.push(await base.read(row, lists))
      const shared = await base.read(
        first(index),
        fields.filter((field) => !lists.includes(field)),
      )
      const gathered = lists.map((field) => [field, rows.map((row) => plain(row[field])) as RawValue] as const)
      return { ...shared, ...Object.fromEntries(gathered) }
    },
    extents: (index, fields) => base.extents?.(first(index), fields) ?? [],
    readStored: base.readStored && ((index) => base.readStored!(first(index))),
    key: (index) => base.key(first(index)),
    file: base.file && ((index) => base.file!(first(index))),
    close: () => base.close?.(),
  }
}
