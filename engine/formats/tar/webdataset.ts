import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { formatCount, listOf, plural } from '../../errors/wording.js'
import { resolveClasses, type ClassMap } from '../classes.js'
import type { IndexContext, IndexedData } from '../format.js'
import { ambiguousError } from '../../storage/data-errors.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { leftOut } from '../../storage/listing/walk.js'
import { runStarts } from '../runs.js'
import { appendTo } from '../splits.js'
import { digestOf } from '../../storage/cache/index-cache.js'
import { joinedMediaFields } from './media-fields.js'
import { memberAt, toShard } from './member-table.js'
import { widen, type IndexedShard, type ShardField } from './shard.js'
import { KEY_FIELD, WEBDATASET_READER, type WebDatasetState } from './webdataset-reader.js'

function fieldsByName(shards: IndexedShard[], joined?: Map<string, string>): Map<string, ShardField[]> {
  const groups = new Map<string, ShardField[]>()
  for (const entry of shards.flatMap(({ fields }) => fields)) {
    const name = joined?.get(entry.field.name) ?? entry.field.name
    appendTo(groups, name, { ...entry, field: { ...entry.field, name } })
  }
  return groups
}

/** One map across all splits for each label field that holds names and never a number. */
function classMaps(shards: IndexedShard[], { options, warn }: IndexContext): Map<string, ClassMap> {
  const named = [...fieldsByName(shards)].filter(([, entries]) => entries.every(({ texts }) => texts?.length))
  return new Map(
    named.map(([name, entries], at) => [
      name,
      resolveClasses(
        entries.flatMap(({ texts }) => texts!),
        at === 0 ? options.classes : undefined,
        warn,
      ),
    ]),
  )
}

function checkShard(shard: IndexedShard, warn: IndexContext['warn']): void {
  if (shard.partlyRepeated.length > 0) {
    const cause = `it has some members of a sample twice, so which belong together is unknown: ${listOf(shard.partlyRepeated, 3)}`
    throw ambiguousError(
      shard.file.path,
      cause,
      'Unpack it, which keeps the last of each, and pack it with tar --sort=name.',
    )
  }
  shard.sampleWarnings.forEach(warn)
  const first = shard.starts.at(-1)!
  const keyless = Array.from({ length: shard.sizes.length - first }, (_, at) => memberAt(shard, first + at).name)
  for (const message of leftOut(
    keyless,
    'member that is not named KEY.FIELD',
    'members that are not named KEY.FIELD',
  )) {
    warn(`${shard.file.key}: ${message}`)
  }
}

function describeSplit(
  split: string,
  shards: IndexedShard[],
  classes: Map<string, ClassMap>,
  joined: Map<string, string>,
  { root, options, warn }: IndexContext,
): DatasetDescription<WebDatasetState> {
  const lengths = shards.map(({ starts }) => starts.length - 1)
  const length = lengths.reduce((sum, count) => sum + count, 0)
  const groups = fieldsByName(shards, joined)
  if (groups.size > LIMITS.tarFields) {
    throw limitError(
      shards.length === 1 ? shards[0].file.path : root,
      `its members have over ${formatCount(LIMITS.tarFields)} different extensions, such as ${listOf([...groups.keys()], 3)}`,
      'A WebDataset key ends at the first dot of a name. For a tar of class folders, set "dataset.format" to "tar-folder".',
    )
  }
  const gaps: string[] = []
  const fields = [...groups].map(([name, entries]): Field => {
    const lacking = length - entries.reduce((sum, { count }) => sum + count, 0)
    if (lacking > 0) gaps.push(`"${name}" in ${plural(lacking, 'sample')}`)
    const field = entries.map((entry) => entry.field).reduce(widen)
    return classes.has(name) ? { ...field, classes: classes.get(name)!.names } : field
  })
  if (gaps.length > 0) warn(`Split "${split}" has missing fields: ${listOf(gaps)}.`)
  if (options.fields?.includes(KEY_FIELD)) fields.push({ name: KEY_FIELD, kind: 'text', dtype: 'string', shape: [] })
  const labels = new Map([...classes].map(([name, map]) => [name, map.labels]))
  return {
    reader: WEBDATASET_READER,
    state: { shards: shards.map(toShard), fields, labels, joined },
    length,
    fields,
    fingerprint: digestOf([shards.map(({ digest }) => digest), [...labels.values()].map((map) => [...map])]).slice(
      0,
      16,
    ),
    blocks: runStarts(lengths.filter((count) => count > 0)),
  }
}

export function describeWebDataset(groups: Map<string, IndexedShard[]>, context: IndexContext): IndexedData['splits'] {
  const all = [...groups.values()].flat()
  for (const shard of all) checkShard(shard, context.warn)
  const classes = classMaps(all, context)
  const joined = joinedMediaFields(all, context)
  if (all.every(({ starts }) => starts.length === 1)) return {}
  return Object.fromEntries(
    [...groups].map(([split, shards]) => [split, describeSplit(split, shards, classes, joined, context)]),
  )
}
