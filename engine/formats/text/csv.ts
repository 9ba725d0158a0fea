import type { IndexContext, IndexedData } from '../format.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { checkSameColumns, describeTable, type StoredSplit } from '../table/plan.js'
import { openRows } from './csv-reader.js'
import { scanCsv, type CsvIndex } from './csv-scan.js'
import { resolveColumns } from './csv-types.js'
import { withPartitionColumns } from './partitioned.js'
import { openText, type TextFile } from './text-file.js'
import { indexSplits, type TextState } from './records.js'

type IndexedFile = CsvIndex & { file: TextFile }

async function indexFile(saved: DataFile, context: IndexContext): Promise<IndexedFile> {
  const { delimiter, header, skipRows, skipFooter, missing, quotes, trim, repeatedHeaders } = context.options
  const options = { delimiter, header, skipRows, skipFooter, missing, quotes, trim, repeatedHeaders }
  const file = await openText(saved, context)
  const index = await cachedIndex({ kind: 'csv-5', files: [file], options: [file.key, file.encoding, options] }, () =>
    withBytes(file, (source) => scanCsv({ ...source, start: file.start }, file.key, options, context.report)),
  )
  for (const warning of index.warnings) context.warn(warning)
  return { ...index, file }
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const namesOf = ({ dialect }: CsvIndex): string[] => dialect.names.filter((name) => name !== null)
  const indexed = await indexSplits(context, indexFile)
  for (const shards of indexed.values())
    checkSameColumns(
      context,
      shards.map(({ file }) => file),
      shards.map(namesOf),
    )
  const columns = resolveColumns([...indexed.values()].flat(), context)
  const splits = [...indexed].map(([split, shards]): [string, StoredSplit<TextState>] => [
    split,
    {
      files: shards.map(({ file, dialect, offsets }) => ({ ...file, dialect, rows: offsets.length - 1 })),
      columns: withPartitionColumns(
        namesOf(shards[0]).map((name) => columns.get(name)!),
        shards.map(({ file }) => file),
        context.keys,
      ),
      state: { offsets: shards.map(({ offsets }) => offsets) },
      checksums: shards.map(({ file }) => file.checksum),
    },
  ])
  return describeTable(context, { reader: new URL('./csv-reader.js', import.meta.url), openRows }, new Map(splits))
}

export { python } from './python.js'
