import { readFile, stat } from 'node:fs/promises'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { decodeText } from '../storage/text.js'
import { REPORT_VERSION, watchReportSchema, type WatchReport } from './report.js'

const MOST_BYTES = 64 * 2 ** 20

/** Reads and validates a report that `batchscope watch` saved, or is still writing. */
export async function readWatchReport(file: string): Promise<WatchReport> {
  const refusal = (cause: string, fix = 'Choose a file saved by "batchscope watch --out FILE".'): BatchscopeError =>
    new BatchscopeError('FORMAT_UNSUPPORTED', `Cannot open ${file}: ${cause}.\n${fix}`, { path: file })
  let json: unknown
  try {
    const stats = await stat(file)
    if (stats.isFile() && stats.size <= MOST_BYTES) json = JSON.parse(await decodeText(await readFile(file)))
  } catch (error) {
    throw error instanceof SyntaxError || error instanceof TypeError
      ? refusal('it is not JSON')
      : toBatchscopeError(error)
  }
  const { format, version } = Object(json) as Record<string, unknown>
  if (format !== 'batchscope-watch') throw refusal('it is not the report of a watched run')
  if (Number(version) > REPORT_VERSION) throw refusal('a newer Batchscope wrote it', 'Update Batchscope.')
  const parsed = watchReportSchema.safeParse(json)
  if (!parsed.success) throw refusal(`it is damaged at ${parsed.error.issues[0].path.join('.')}`)
  return parsed.data
}
