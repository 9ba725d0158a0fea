import { noteFloat, spelledAs } from '../../dataset/as-written.js'
import type { SampleReader } from '../../dataset/description.js'
import type { Field, RawValue } from '../../dataset/sample.js'
import { runAt, runStarts } from '../runs.js'
import { openBytes } from '../../storage/storage.js'
import { extentOf } from '../../storage/ahead.js'
import { memberAt, splitMemberName, type Shard } from './member-table.js'
import { memberValue } from './member-values.js'

export interface WebDatasetState {
  shards: Shard[]
  fields: Field[]
  /** The label of each class name, for the fields whose members hold names. */
  labels: Map<string, Map<string, number>>
  /** The field of each extension that is not a field by itself. */
  joined: Map<string, string>
}

export const WEBDATASET_READER = import.meta.url
export const KEY_FIELD = '__key__'

export function createReader({ shards, fields: declared, labels, joined }: WebDatasetState): SampleReader {
  const firsts = runStarts(shards.map(({ starts }) => starts.length - 1))
  const sources = shards.map(({ file }) => openBytes(file))
  const byName = new Map(declared.map((field) => [field.name, field]))
  return {
    async read(index, fields) {
      const at = runAt(firsts, index)
      const { starts } = shards[at]
      const row = index - firsts[at]
      const values = new Map<string, RawValue>()
      for (let position = starts[row]; position < starts[row + 1]; position++) {
        const member = memberAt(shards[at], position)
        const { key, field: extension } = splitMemberName(member.name)!
        const field = joined.get(extension) ?? extension
        values.set(KEY_FIELD, key)
        if (!fields.includes(field)) continue
        const onWholeFloat = (): void => noteFloat(values, field)
        values.set(field, await memberValue(sources[at], member, byName.get(field)!, labels.get(field), onWholeFloat))
      }
      return spelledAs(values, Object.fromEntries(fields.map((field) => [field, values.get(field) ?? null])))
    },
    extents(index, fields) {
      const at = runAt(firsts, index)
      const { starts, file } = shards[at]
      const [from, to] = starts.subarray(index - firsts[at])
      return Array.from({ length: to - from }, (_, member) => memberAt(shards[at], from + member)).flatMap(
        ({ name, offset, size }) => {
          const { field } = splitMemberName(name)!
          return fields.includes(joined.get(field) ?? field) ? extentOf(file, offset, size) : []
        },
      )
    },
    key(index) {
      const at = runAt(firsts, index)
      return `${shards[at].file.key}#${index - firsts[at]}`
    },
    file: (index) => shards[runAt(firsts, index)].file.path,
    close: () => sources.forEach((source) => source.close()),
  }
}
