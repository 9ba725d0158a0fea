import type { Value } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, unsupportedError } from '../../storage/data-errors.js'
import type { IndexContext, IndexedData } from '../format.js'
import { limitError } from '../../storage/limits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { JsonParser } from '../table/json.js'
import type { StoredColumn } from '../table/layout.js'
import {
  checkSameColumns,
  columnsInUse,
  describeTable,
  missingIn,
  settingFor,
  type StoredSplit,
} from '../table/plan.js'
import { arrayAsLines, HOW_TO_SAVE_RECORDS } from './json-array.js'
import { withPartitionColumns } from './partitioned.js'
import { openText, type TextFile } from './text-file.js'
import { openRows } from './jsonl-reader.js'
import { mergeTallies, resolveKey, tallyValue, type KeyTally } from './jsonl-types.js'
import { CARRIAGE_RETURN, indexSplits, LINE_FEED, MAX_COLUMNS, OffsetList, scanRecords } from './records.js'
import type { RowOffsets, TextState } from './records.js'

interface JsonlIndex {
  offsets: RowOffsets
  tallies: Map<string, KeyTally>
}

type IndexedFile = JsonlIndex & { file: TextFile }

/** `place` is a line, or a record of an array. */
function lineError(error: unknown, file: string, place: string, text: string, first: boolean): BatchscopeError {
  rethrowUnlessSampleFault(error)
  const { code, message, details } = toBatchscopeError(error)
  if (details.path) return error as BatchscopeError
  if (code === 'LIMIT_EXCEEDED') return limitError(file, `${place} has ${message}`, 'Split it, or remove it.')
  if (first && /^\s*\{\s*$/.test(text)) {
    return unsupportedError(file, 'it is one JSON object spread over many lines', HOW_TO_SAVE_RECORDS)
  }
  return corruptError(file, `${place} has ${message}`, 'Mend or remove it: each must be one JSON object.')
}

async function scan(
  source: ByteSource,
  { key, start }: TextFile,
  unit: 'line' | 'record',
  { options, report }: IndexContext,
): Promise<JsonlIndex> {
  const offsets = new OffsetList(source)
  const tallies = new Map<string, KeyTally>()
  const parser = new JsonParser()
  let line = 0
  const place = (): string => `${unit} ${line} of ${key}`
  const tallyOf = (name: string): KeyTally => {
    let tally = tallies.get(name)
    if (!tally && tallies.set(name, (tally = { seen: 0 })).size > MAX_COLUMNS) {
      throw limitError(
        source.name,
        `it has more than the limit of ${formatCount(MAX_COLUMNS)} different keys`,
        HOW_TO_SAVE_RECORDS,
      )
    }
    return tally
  }
  // Most lines have the keys of the one before, and comparing a key is quicker than looking it up.
  const latest: { name: string; tally: KeyTally }[] = []
  let member = 0
  const visit = (name: string, value: Value): void => {
    if (member === latest.length || latest[member].name !== name) latest[member] = { name, tally: tallyOf(name) }
    const { tally } = latest[member++]
    const isMissing = options.missing && typeof value === 'string' && missingIn(options, name).includes(value)
    if (!isMissing) tallyValue(tally, value, parser.sawFraction, place)
  }
  await scanRecords(source, [start, source.size], report, (bytes, offset, final) => {
    const lineEnd = bytes.includes(LINE_FEED) ? LINE_FEED : CARRIAGE_RETURN
    let at = 0
    while (at < bytes.length) {
      const found = bytes.indexOf(lineEnd, at)
      if (found < 0 && !final) break
      const next = found < 0 ? bytes.length : found + 1
      const text = bytes.toString('utf8', at, next)
      line++
      member = 0
      if (text[0] === '{' || /[^ \t\r\n]/.test(text)) {
        try {
          parser.members(text, visit)
        } catch (error) {
          throw lineError(error, source.name, `${unit} ${line}`, text, offsets.length === 0)
        }
        offsets.push(offset + at)
      }
      at = next
    }
    return at
  })
  return { offsets: offsets.finish(source.size), tallies }
}

async function indexFile(saved: DataFile, context: IndexContext): Promise<IndexedFile> {
  const text = await openText(saved, context)
  const lines = await arrayAsLines(text)
  const [file, unit] = lines ? ([lines, 'record'] as const) : ([text, 'line'] as const)
  const identity = { kind: 'jsonl-2', files: [file], options: [file.key, file.encoding, context.options.missing] }
  return {
    file,
    ...(await cachedIndex(identity, () => withBytes(file, (source) => scan(source, file, unit, context)))),
  }
}

function resolveColumns(shards: IndexedFile[], { options, warn }: IndexContext): Map<string, StoredColumn> {
  const merged = new Map<string, KeyTally>()
  for (const [name, tally] of shards.flatMap(({ tallies }) => [...tallies])) {
    if (!merged.has(name)) merged.set(name, { seen: 0 })
    mergeTallies(merged.get(name)!, tally)
  }
  const inUse = columnsInUse(options)
  return new Map(
    [...merged].map(([name, tally]) => {
      const [field, warning] = resolveKey(name, tally, settingFor(options.types, name))
      if (warning && inUse(name)) warn(warning)
      return [name, { field, missing: missingIn(options, name) }]
    }),
  )
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const indexed = await indexSplits(context, indexFile)
  for (const shards of indexed.values()) {
    // Shards may each lack some keys, but files that share none are different datasets.
    const filled = shards.filter(({ tallies }) => tallies.size > 0)
    const stranger = filled.find(({ tallies }) => ![...tallies.keys()].some((name) => filled[0].tallies.has(name)))
    const pair = stranger ? [filled[0], stranger] : []
    checkSameColumns(
      context,
      pair.map(({ file }) => file),
      pair.map(({ tallies }) => [...tallies.keys()]),
    )
  }
  const columns = resolveColumns([...indexed.values()].flat(), context)
  if (columns.size === 0) {
    throw new BatchscopeError('DATASET_EMPTY', `${context.file(context.keys[0]).path} is empty.\nExport it again.`)
  }
  const splits = [...indexed].map(([split, shards]): [string, StoredSplit<TextState>] => [
    split,
    {
      files: shards.map(({ file, offsets }) => ({ ...file, rows: offsets.length - 1 })),
      columns: withPartitionColumns(
        [...columns.values()].filter(({ field }) => shards.some(({ tallies }) => tallies.has(field.name))),
        shards.map(({ file }) => file),
        context.keys,
      ),
      state: { offsets: shards.map(({ offsets }) => offsets) },
      checksums: shards.map(({ file }) => file.checksum),
    },
  ])
  return describeTable(context, { reader: new URL('./jsonl-reader.js', import.meta.url), openRows }, new Map(splits))
}

export { python } from './python.js'
