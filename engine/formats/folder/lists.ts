import { rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { DatasetConfig } from '../../dataset/options.js'
import { withBytes } from '../../storage/storage.js'
import { encodingOf, textDecoder } from '../../storage/text.js'

import { findTemplate, type FoundTemplate, type MediaNames } from '../derived/find-template.js'
import type { IndexContext } from '../format.js'

import { isTable } from '../table/is-table.js'
import { folderOf, nameOf } from './tree.js'

/** A file that names the media. */
export interface MediaList {
  key: string
  /** Where it opens as a table whose rows lead to the files. */
  table?: FoundTemplate & { description: DatasetDescription; settings: Partial<DatasetConfig> }
}

export const PLAIN_LIST = /\.(txt|lst|list)$/i
const TEXT = /\.(txt|lst|list|csv|tsv|tab|json|jsonl|ndjson|xml)$/i
const HEAD_BYTES = 2 ** 17
/** More names than this are a list, whatever else the file holds. */
const MANY_NAMES = 20

export function mayListMedia(key: string, { formatClaiming }: IndexContext): boolean {
  return TEXT.test(key) || isTable(formatClaiming(key))
}

async function firstLines(key: string, { sidecar }: IndexContext): Promise<string[]> {
  const file = await sidecar(key)
  if (!file) return []
  const head = await withBytes(file, (source) => source.read(0, Math.min(source.size, HEAD_BYTES)))
  const text = (await textDecoder(await encodingOf([head]))).decode(head, { stream: true })
  return text.split(/[\r\n]+/).filter((line) => line.trim())
}

/** The words and cells of a line that are names of files. */
function namesIn(line: string, names: MediaNames): string[] {
  const cells = line
    .normalize()
    .replaceAll('\\', '/')
    .split(/[,;\t"'|<>]/)
    .map((cell) => cell.trim())
  return [...new Set([...cells, ...cells.flatMap((cell) => cell.split(' '))])].filter(
    (word) => names.named(word).length > 0,
  )
}

async function asTable(
  key: string,
  settings: Partial<DatasetConfig>,
  names: MediaNames,
  context: IndexContext,
): Promise<MediaList['table']> {
  const format = context.formatClaiming(key.replace(PLAIN_LIST, '.csv'))
  if (!format || !isTable(format) || !(await context.sidecar(key))) return undefined
  const options = { path: context.options.path, exclude: [], ...settings }
  const own = { keys: [key], listed: [key], origin: 'file', stated: undefined, options, warn: () => undefined } as const
  const [description] = Object.values((await (await format.load()).index({ ...context, ...own })).splits)
  const found = await findTemplate(description, names)
  return found && { ...found, description, settings }
}

/** A file that cannot be read is no concern of the media beside it. */
function passOver(error: unknown): undefined {
  if (toBatchscopeError(error).code !== 'FORMAT_AMBIGUOUS') rethrowUnlessSampleFault(error)
}

/** Whether a file is a table or list of the media, by its first lines or some of its rows. */
export async function readList(key: string, names: MediaNames, context: IndexContext): Promise<MediaList | undefined> {
  const lines = TEXT.test(key) ? ((await firstLines(key, context).catch(passOver)) ?? []) : undefined
  const found = lines?.map((line) => namesIn(line, names)) ?? []
  const first = found.findIndex(({ length }) => length > 0)
  if (lines && first < 0) return undefined
  const settings: Partial<DatasetConfig> = {
    ...(first === 0 && !/\.\w*json\w*$/i.test(key) && { header: false }),
    ...(PLAIN_LIST.test(key) && {
      delimiter: ['\t', ',', ';', '|'].find((mark) => lines![first].includes(mark)) ?? ' ',
    }),
  }
  const table = await asTable(key, settings, names, context).catch(passOver)
  // Any list has small numbers, and one of the classes has the names of their folders.
  const isTelling = (name: string): boolean =>
    !/^\d{1,3}$/.test(name) && !names.named(name).some((file) => nameOf(folderOf(file)) === name)
  const telling = found.map((own) => own.filter(isTelling)).filter(({ length }) => length > 0)
  const count = new Set(telling.flat()).size
  const byLines =
    count >= MANY_NAMES || (count > 0 && (telling.length >= found.length / 2 || count >= names.keys.size / 2))
  const byRows =
    table &&
    new Set(table.keys).size > table.rows.length / 2 &&
    (table.rows.some((row) => isTelling((row[table.column] as string | null) ?? '0')) ||
      table.description.length > Math.max(names.keys.size / 4, new Set([...names.keys].map(folderOf)).size))
  return byLines || byRows ? { key, table } : undefined
}
