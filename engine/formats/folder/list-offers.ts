import type { DatasetConfig } from '../../dataset/options.js'
import { listOf } from '../../errors/wording.js'
import { splitInPath } from '../derived/find-template.js'
import { mediaSetting } from '../derived/lost-files.js'
import { mediaOf } from '../fields.js'
import type { Offer } from '../question.js'
import { appendTo, DEFAULT_SPLIT, inSplitOrder } from '../splits.js'
import { splitByAmong } from '../views/split-column.js'
import { PLAIN_LIST, type MediaList } from './lists.js'
import { MASK_FOLDER, mentionIn } from './names.js'
import { folderOf, nameOf, withoutExtension } from './tree.js'

type Table = NonNullable<MediaList['table']> & { key: string }

const LABEL_COLUMN = /label|class|categor|target|species|breed|diagnos|tags/i
const PROSE_COLUMN = /caption|text|sentence|transcri|description|prompt|path/i
const LABELS_OFFERED = 2
/** A table of this name gives each file's split, and is not itself of one. */
const OF_SPLITS = /split|partition/i

function cellsOf({ rows }: Table, column: string): string[] {
  return rows.flatMap((row) => (row[column] as string | null) ?? [])
}

/** The ways to take a label from the table: by a column's name, or else from the column whose values recur most. */
function labelChoices(table: Table, others: string[]): [string, Partial<DatasetConfig>][] {
  const distinct = (column: string): number => new Set(cellsOf(table, column)).size
  const whole = others.filter((column) => cellsOf(table, column).some((cell) => !/^-?\d*\.\d+$/.test(cell)))
  const named = whole.filter((column) => LABEL_COLUMN.test(column))
  const recurring = whole.filter(
    (column) =>
      !PROSE_COLUMN.test(column) &&
      distinct(column) > 1 &&
      (distinct(column) < table.rows.length || whole.length === 1),
  )
  const flags = whole.filter((column) => cellsOf(table, column).every((cell) => /^[01]$/.test(cell)))
  const byFlags: [string, Partial<DatasetConfig>][] =
    named.length === 0 && flags.length > 1 && flags.length > others.length / 2
      ? [[`with a column for each class (${listOf(flags, 3)})`, { features: { labels: flags } }]]
      : []
  const likely =
    table.settings.header === false
      ? whole.slice(0, 1)
      : named.length > 0
        ? named
        : recurring.sort((a, b) => distinct(a) - distinct(b))
  const byColumn = likely.slice(0, LABELS_OFFERED).flatMap((column): [string, Partial<DatasetConfig>][] => {
    const cells = cellsOf(table, column)
    const one: [string, Partial<DatasetConfig>] = [`labelled by "${column}"`, { types: { [column]: 'label' } }]
    const separator = ['|', ';', ',', ' '].find((mark) => cells.some((cell) => cell.includes(mark)))
    const parts = separator ? cells.map((cell) => cell.split(separator)) : []
    // A name of two words is one label, unless one of the words is also a label alone.
    const areLists = parts.some(
      (own) => own.length > 1 && (separator !== ' ' || own.some((word) => cells.includes(word)) || /s$/i.test(column)),
    )
    return areLists ? [[`with several labels in "${column}"`, { multiLabel: { [column]: separator! } }], one] : [one]
  })
  return [...byFlags, ...byColumn]
}

/** The top folders of the splits that no table has. */
function otherSplits(tables: Map<string, Table>, media: readonly string[]): [string, string][] {
  const used = [...tables.values()].flatMap(({ keys }) => keys)
  const folders = new Map<string, string>()
  for (const folder of new Set(media.map(folderOf))) {
    const names = folder.split('/')
    const depth = names.findIndex((name) => mentionIn(name)?.plain)
    const own = names.slice(0, depth + 1).join('/')
    if (depth < 0 || names.some((name) => MASK_FOLDER.test(name)) || used.some((key) => key.startsWith(`${own}/`)))
      continue
    const { split } = mentionIn(names[depth])!
    if (!tables.has(split) && !folders.has(split)) folders.set(split, own)
  }
  return [...folders]
}

function splitOfFolders(key: string): string | undefined {
  return folderOf(key)
    .split('/')
    .map((name) => mentionIn(name))
    .find((mention) => mention?.plain)?.split
}

function offersFor(tables: Map<string, Table>, media: readonly string[]): Offer[] {
  const sorted = inSplitOrder(tables)
  const [[, first]] = sorted
  const columns = Object.keys(first.rows[0]).filter((column) => column !== first.column)
  const byColumn = tables.size === 1 ? splitByAmong(first.rows, columns) : undefined
  const splitColumn = byColumn?.field
  // Its rows would all be train, though some of their files lie in another split's folder.
  if (!byColumn && new Set(first.keys.flatMap((key) => splitOfFolders(key) ?? [])).size > 1) return []
  const foldColumn = tables.size === 1 ? columns.find((column) => /^k?_?fold$/i.test(column)) : undefined
  const files = [
    ...sorted.map(([split, { key }]): [string, string] => [split, key]),
    ...(splitColumn ? [] : otherSplits(tables, media)),
  ]
  const dataset: Partial<DatasetConfig> = {
    files: Object.fromEntries(inSplitOrder(files)),
    ...first.settings,
    media: { [mediaOf(first.keys[0])!]: mediaSetting(sorted.map(([split, { template }]) => [split, template])) },
    ...(byColumn && { splitBy: byColumn }),
  }
  const title = `The rows of ${listOf(
    sorted.map(([, { key }]) => key),
    3,
  )}`
  const numbers =
    columns.length === 1 && OF_SPLITS.test(nameOf(first.key)) ? [...new Set(cellsOf(first, columns[0]))].sort() : []
  if (numbers.join() === '0,1,2') {
    const splitBy = { field: columns[0], splits: { val: 1, test: 2 } }
    return [{ title: `${title}, with 0 as train, 1 as val and 2 as test`, dataset: { ...dataset, splitBy } }]
  }
  const choices = labelChoices(
    first,
    columns.filter((column) => column !== splitColumn && column !== foldColumn),
  )
  const offers = choices.map(([how, changes]) => ({ title: `${title}, ${how}`, dataset: { ...dataset, ...changes } }))
  const fold = foldColumn && !splitColumn ? [...new Set(cellsOf(first, foldColumn))].sort().slice(1).at(-1) : undefined
  if (fold !== undefined && offers.length > 0) {
    const splitBy = { field: foldColumn!, splits: { val: fold } }
    offers.push({ title: `${offers[0].title}, validating on fold ${fold}`, dataset: { ...offers[0].dataset, splitBy } })
  }
  return offers.length > 0 ? offers : [{ title, dataset }]
}

/** Reads the tables as the samples: together where each is a split's, and otherwise each alone. */
export function tableOffers(lists: MediaList[], media: readonly string[]): Offer[] {
  const tables = lists.flatMap(({ key, table }) =>
    table && Object.keys(table.rows[0]).length > Number(PLAIN_LIST.test(key)) ? { ...table, key } : [],
  )
  // `train.csv` comes before a `meta.csv` that is only taken to be train's.
  tables.sort((a, b) => Number(!splitInPath(a.key)) - Number(!splitInPath(b.key)))
  const bySplit = new Map<string, Table[]>()
  for (const table of tables) {
    const named = OF_SPLITS.test(nameOf(table.key)) && tables.length === 1 ? undefined : splitInPath(table.key)
    appendTo(bySplit, named ?? splitInPath(folderOf(table.keys[0])) ?? DEFAULT_SPLIT, table)
  }
  // A table in each class's folder is about that folder, and not the split.
  const areSiblings = ([a, b]: Table[]): boolean =>
    b && folderOf(a.key) !== folderOf(b.key) && a.key.split('/').length === b.key.split('/').length
  const whole = [...bySplit].filter(([, own]) => !areSiblings(own))
  if (whole.length === 0) return []
  const firsts = new Map(whole.map(([split, own]) => [split, own[0]]))
  const alone = whole.flatMap(([split, own]) => own.slice(1, 2).map((table) => new Map([[split, table]])))
  return [firsts, ...alone].flatMap((group) => offersFor(group, media))
}

/** The lists that are named as splits, each by its split. */
export function splitListsAmong(lists: MediaList[]): DatasetConfig['splitLists'] {
  const named = lists.flatMap(({ key }) => {
    const stem = withoutExtension(nameOf(key))
    const mention = mentionIn(stem.replace(/^(train|test|val)list/i, '$1_list').replace(/^trainval$/i, 'train_all'))
    return PLAIN_LIST.test(key) &&
      mention &&
      /^(list|files|all|names|ids|split|set|images|[-_\d])*$/i.test(mention.rest)
      ? { ...mention, key }
      : []
  })
  // Of several lists for one split, the most plainly named.
  const bySplit = new Map(named.sort((a, b) => b.rest.length - a.rest.length).map(({ split, key }) => [split, key]))
  return bySplit.size > 0 ? Object.fromEntries(inSplitOrder(bySplit)) : undefined
}
