import path from 'node:path'
import { unsupportedError } from '../../storage/data-errors.js'
import type { Listing } from '../../storage/listing/list.js'
import { joinLocation, parentOf } from '../../storage/location.js'
import { findFile, isFolderAt } from '../../storage/storage.js'

const DELTA = 'a Delta Lake table'
const LOG_FOLDERS = [
  ['_delta_log', DELTA],
  ['.hoodie', 'a Hudi table'],
  ['_spark_metadata', 'the output of a Spark stream'],
]
const LOG_FILES: [RegExp, string][] = [
  [/(^|\/)_delta_log\//, DELTA],
  [/(^|\/)metadata\/[^/]+\.metadata\.json(\.gz)?$/, 'an Iceberg table'],
  [/(^|\/)\.hoodie_partition_metadata/, 'a Hudi table'],
  [/(^|\/)_spark_metadata\//, 'the output of a Spark stream'],
  [/(^|\/)snapshot\/snapshot-\d+$/, 'a Paimon table'],
]
/** Every key is tried, which is many times quicker without the test of where a name starts. */
const LIKELY_LOG_FILE = new RegExp(LOG_FILES.map(([{ source }]) => source.replace('(^|\\/)', '')).join('|'))

/** A partition's folder, or Iceberg's `data`, has its log further up. */
async function tableAbove(folder: string): Promise<string | undefined> {
  for (const [name, table] of LOG_FOLDERS) if (await isFolderAt(joinLocation(folder, name))) return table
  const name = path.basename(folder)
  if (name === 'data' && (await findFile(joinLocation(folder, '../metadata/version-hint.text'))))
    return 'an Iceberg table'
  return name.includes('=') ? tableAbove(parentOf(folder)) : undefined
}

/** Such tables keep the files of deleted and replaced rows, and only their logs tell which are live. */
export async function refuseLoggedTable({ root, keys }: Listing): Promise<void> {
  const tableOf = (key: string): string | undefined => LOG_FILES.find(([kind]) => kind.test(key))?.[1]
  const log = keys.find((key) => LIKELY_LOG_FILE.test(key) && tableOf(key))
  const table = log ? tableOf(log) : await tableAbove(root)
  if (!table) return
  const cause = `it holds ${table}, whose log Batchscope does not follow, so deleted and outdated rows would be read`
  throw unsupportedError(root, cause, 'Export the current rows to plain Parquet, and open that.')
}
