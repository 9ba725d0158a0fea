import type { DatasetDescription } from '../../dataset/description.js'
import type { RawSample } from '../../dataset/sample.js'
import { compileFileGlob } from '../../storage/listing/patterns.js'
import { MASK_FOLDER, mentionIn } from '../folder/names.js'
import { folderOf, nameOf, withoutExtension } from '../folder/tree.js'
import { appendTo } from '../splits.js'
import { tableLayoutOf } from '../table/layout.js'
import { fillTemplate, parseTemplate, partAtWildcard, someRows } from './template.js'

const ROWS_TRIED = 3
const NAMESAKES_TRIED = 20
const COLUMNS_TRIED = 64

/** Media files by their names. All of it is in Unicode's composed form. */
export class MediaNames {
  readonly keys: ReadonlySet<string>
  private readonly byStem = new Map<string, string[]>()

  constructor(keys: readonly string[]) {
    this.keys = new Set(keys.map((key) => key.normalize()))
    for (const key of this.keys) appendTo(this.byStem, withoutExtension(nameOf(key)), key)
  }

  /** The files with the last name in `text`, which may lack its extension. */
  named(text: string): string[] {
    const name = nameOf(text)
    return (
      this.byStem.get(name) ??
      this.byStem
        .get(withoutExtension(name))
        ?.slice(0, NAMESAKES_TRIED)
        .filter((key) => nameOf(key) === name) ??
      []
    )
  }
}

export interface FoundTemplate {
  /** The column that names the files. */
  column: string
  template: string
  rows: RawSample[]
  /** The files of those rows. */
  keys: string[]
}

/** The split that a path mentions, in its innermost part that does. */
export function splitInPath(key: string): string | undefined {
  return key
    .split('/')
    .map((name) => mentionIn(name)?.split)
    .findLast(Boolean)
}

/** The templates that lead from a row to a file. A folder may be named by another cell: `{class}/`, `fold{fold}/`. */
function templatesFor(row: RawSample, column: string, names: MediaNames): string[] {
  const cell = fillTemplate(['', column, ''], row)?.normalize()
  if (!cell) return []
  return names
    .named(cell)
    .slice(0, NAMESAKES_TRIED)
    .flatMap((key) => {
      const end = key.endsWith(cell) ? '' : key.slice(withoutExtension(key).length)
      if (!`/${key}`.endsWith(`/${cell.replace(/^\.\//, '')}${end}`)) return []
      const start = key.slice(0, Math.max(0, key.length - cell.replace(/^\.\//, '').length - end.length))
      const byCell = Object.entries(row).flatMap(([other, value]) =>
        typeof value === 'string' && start.includes(`${value}/`) ? start.replace(`${value}/`, () => `{${other}}/`) : [],
      )
      // Large downloads come in numbered parts.
      return [start, ...byCell, start.replace(/(?<=[^\d/])\d+\//, '*/')].map((folder) => `${folder}{${column}}${end}`)
    })
}

/** A column of class numbers leads to files named 0, 1 and 2, but always to the same few. */
function areFewNumbers(keys: string[]): boolean {
  return new Set(keys).size < keys.length && keys.every((key) => /^\d+$/.test(withoutExtension(nameOf(key))))
}

/** The file of each row that leads to just one. */
function filesOfRows(template: string, rows: RawSample[], names: MediaNames): string[] {
  const { glob, template: rest } = partAtWildcard(parseTemplate(template))
  const isStart = glob === undefined ? undefined : compileFileGlob(glob)
  return rows.flatMap((row) => {
    const name = fillTemplate(rest, row)
      ?.normalize()
      .replace(/(^|\/)\.\//, '$1')
    if (name === undefined) return []
    if (!isStart) return names.keys.has(name) ? name : []
    const found = names.named(name).filter((key) => key.endsWith(`/${name}`) && isStart(key.slice(0, -name.length - 1)))
    return found.length === 1 ? found : []
  })
}

/** The path that leads from most rows of a table to a file, by way of one of `columns`, or of any. */
export async function findTemplate(
  table: DatasetDescription,
  names: MediaNames,
  columns?: string[],
): Promise<FoundTemplate | undefined> {
  const { columns: stored, files } = tableLayoutOf(table)!
  const plain = stored
    .slice(0, COLUMNS_TRIED)
    .filter(({ field }) => field.kind === 'text' || field.kind === 'number')
    .map(({ field }) => field.name)
  const rows = await someRows(table, plain)
  const found = plain
    .filter((column) => columns?.includes(column) ?? true)
    .flatMap((column) => {
      const tried = rows.map((row) => templatesFor(row, column, names)).filter(({ length }) => length > 0)
      return [...new Set(tried.slice(0, ROWS_TRIED).flat())].map((template): FoundTemplate => {
        return { column, template, rows, keys: filesOfRows(template, rows, names) }
      })
    })
  const { key } = files[0]
  const merits = ({ column, keys }: FoundTemplate): number[] => [
    keys.length,
    new Set(keys).size,
    Number(rows.some((row) => /\D/.test(row[column] as string))),
    Number((splitInPath(folderOf(keys[0])) ?? 'train') === (splitInPath(key) ?? 'train')),

    Number(
      !folderOf(keys[0])
        .split('/')
        .some((name) => MASK_FOLDER.test(name)),
    ),
    Number(keys[0].startsWith(folderOf(key))),
  ]
  const ranked = found
    .filter(({ keys }) => keys.length >= rows.length / 2)
    .filter(({ column, keys }) => columns ?? !(/label|class|target/i.test(column) && areFewNumbers(keys)))
    .map((each) => ({ each, merits: merits(each) }))
  return ranked.sort((a, b) => b.merits.map((merit, at) => merit - a.merits[at]).find(Boolean) ?? 0).at(0)?.each
}
