import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { listOf, plural } from '../../errors/wording.js'
import { sharedArray } from '../../runtime/memory.js'
import { checkCase, resolveClasses } from '../classes.js'
import { spellingsOf } from '../derived/template.js'
import { labelField, mediaField, mediaOf, type Media } from '../fields.js'
import type { IndexContext, IndexedData } from '../format.js'
import { leftOut } from '../../storage/listing/walk.js'
import { appendTo, inSplitOrder, keysOf } from '../splits.js'
import { packStrings } from '../string-table.js'
import { describeFolder } from './describe.js'
import { splitFolders } from './find-splits.js'
import { fieldNamedBy, readMetadataRows, type MetadataRow, type MetadataTables } from './metadata-rows.js'
import { withLists } from './split-lists.js'
import { folderOf } from './tree.js'

/** A column whose paths become an image or audio field. */
interface FileColumn {
  column: string
  position: number
  field: string
  media: Media
}

function topFolder({ keys: [key] }: MetadataRow): string {
  return folderOf(key).split('/')[0]
}

/** One metadata file may describe all splits, each in its own folder. */
function splitByFolders(groups: Map<string, MetadataRow[]>): Map<string, MetadataRow[]> {
  const [rows] = groups.values()
  const tops = [...new Set(rows.map(topFolder))]
  const splits = splitFolders(tops, () => false)
  if (groups.size > 1 || splits.size < tops.length || tops.length === 0) return groups
  const bySplit = new Map<string, MetadataRow[]>()
  for (const row of rows) appendTo(bySplit, splits.get(topFolder(row))!, row)
  return new Map(inSplitOrder(bySplit))
}

/** Where a split's files are stated, only their rows. A row whose file is missing from its folder stays, to be reported. */
async function statedRows(
  rows: MetadataRow[],
  split: string,
  { stated, sidecar }: IndexContext,
): Promise<MetadataRow[]> {
  const parts = stated?.get(split)
  if (!parts) return rows
  const own = new Set(keysOf(parts).map((key) => key.normalize()))
  const folders = parts.flatMap(({ folder, origin }) => (origin === 'file' ? [] : folder && `${folder}/`))
  const kept: MetadataRow[] = []
  for (const row of rows) {
    const [key] = row.keys
    if (own.has(key.normalize()) || (folders.some((folder) => key.startsWith(folder)) && !(await sidecar(key))))
      kept.push(row)
  }
  return kept
}

/** Settles each name on a file that exists, and reports the names and files that lack each other. */
async function matchFiles(
  rows: MetadataRow[],
  columns: FileColumn[],
  { keys, sidecar, warn }: IndexContext,
): Promise<void> {
  const listed = new Set(keys)
  const named = new Set<string>()
  const missing = new Set<string>()
  for (const row of rows) {
    for (const { position } of columns) {
      const key = row.keys[position]
      if (!key) continue
      const found = listed.has(key) ? key : spellingsOf(key).find((form) => listed.has(form))
      named.add((row.keys[position] = found ?? key))
      if (!found && !(await sidecar(key))) missing.add(key)
    }
  }
  if (missing.size > 0) {
    warn(
      `The metadata names ${plural(missing.size, 'missing file')}, whose samples will fail: ${listOf([...missing], 3)}.`,
    )
  }
  const unnamed = keys.filter((key) => !named.has(key))
  leftOut(unnamed, 'file that the metadata does not name', 'files that the metadata does not name').forEach(warn)
}

function fileColumns(media: Media, nameColumns: string[], rows: MetadataRow[]): FileColumn[] {
  return nameColumns.flatMap((column, position) => {
    const first = rows.find(({ keys }) => keys[position])?.keys[position] ?? ''
    const own = mediaOf(first) ?? (position === 0 ? media : undefined)
    return own ? { column, position, field: fieldNamedBy(column) ?? own, media: own } : []
  })
}

/** Each row's folder below its split's, where that can be a class: every row has one, and they are not all alike. */
function classFolders(splits: Map<string, MetadataRow[]>): Map<MetadataRow, string> | undefined {
  const folders = new Map<MetadataRow, string>()
  for (const rows of splits.values()) {
    const tops = [...new Set(rows.map(topFolder))]
    const depth = tops.length === 1 && (splits.size > 1 || splitFolders(tops, () => false).size > 0) ? 1 : 0
    for (const row of rows) folders.set(row, folderOf(row.keys[0]).split('/')[depth] ?? '')
  }
  const names = new Set(folders.values())
  return names.size > 1 && !names.has('') ? folders : undefined
}

function otherFields(
  { fields }: DatasetDescription,
  columns: FileColumn[],
  labelColumn: string,
  warn: IndexContext['warn'],
): Field[] {
  return fields.flatMap((field) => {
    const { name, kind, dtype } = field
    if (columns.some(({ column }) => column === name)) return []
    const rival = columns.find((column) => column.field === name)
    if (!rival) return name === labelColumn && kind === 'number' && dtype === 'int64' ? labelField(name) : field
    warn(`The metadata column "${name}" is left out, since the files of "${rival.column}" take that name.`)
    return []
  })
}

/** A folder whose samples are the rows of its metadata files, in their order, as in Hugging Face's imagefolder. */
export async function indexWithMetadata(
  media: Media,
  metadata: MetadataTables,
  context: IndexContext,
): Promise<IndexedData> {
  const { root, options, warn } = context
  const groups = new Map<string, MetadataRow[]>()
  for (const [split, table] of Object.entries(metadata.splits)) {
    groups.set(split, await statedRows(await readMetadataRows(table, metadata.nameColumns, context), split, context))
  }
  const all = [...groups.values()].flat()
  const columns = fileColumns(media, metadata.nameColumns, all)
  await matchFiles(all, columns, context)
  const found = new Map([...(context.stated ? groups : splitByFolders(groups))].filter(([, rows]) => rows.length > 0))
  const hasLabel = Object.values(metadata.splits).some(({ fields }) =>
    fields.some(({ name, kind }) => name === metadata.labelColumn || kind === 'label'),
  )
  const folders = hasLabel ? undefined : classFolders(found)
  if (folders) checkCase(folders.values(), context)
  const classes = folders && resolveClasses(folders.values(), options.classes, warn)
  const splits = await withLists(
    found,
    context,
    (rows) => rows.map(({ keys }) => keys[0]),
    (rows, part) => part.map((at) => rows[at]),
  )

  function describe(rows: MetadataRow[]): DatasetDescription {
    const { table } = rows[0]
    const own = columns.filter(({ column }) => table.fields.some(({ name }) => name === column))
    const state = {
      root,
      columns: own.map(({ field, media, position }) => ({
        field,
        media,
        keys: packStrings(rows.map(({ keys }) => keys[position])),
      })),
      labels:
        classes &&
        sharedArray(
          Int32Array,
          rows.map((row) => classes.labels.get(folders.get(row)!)!),
        ),
      metadata: {
        table,
        format: metadata.format,
        nameColumns: own.map(({ column }) => column),
        listed: options.splitLists !== undefined || (context.stated !== undefined && rows.length < table.length),
        rows: sharedArray(
          Uint32Array,
          rows.map(({ row }) => row),
        ),
      },
    }
    return describeFolder(state, [
      ...own.map(({ field, media }) => mediaField(field, media)),
      ...(classes ? [labelField('label', classes.names)] : []),
      ...otherFields(table, own, metadata.labelColumn, warn),
    ])
  }

  return {
    splits: Object.fromEntries([...splits].map(([split, rows]) => [split, describe(rows)])),
    files: Object.fromEntries([...splits].map(([split, rows]) => [split, [...new Set(rows.map(({ file }) => file))]])),
    classes: classes?.names ?? metadata.classes,
  }
}
