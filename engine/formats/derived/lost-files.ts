import path from 'node:path'
import type { DatasetDescription } from '../../dataset/description.js'
import { compileFileGlob } from '../../storage/listing/patterns.js'
import { isHiddenPath, walk } from '../../storage/listing/walk.js'
import { findFile } from '../../storage/storage.js'
import { mediaOf } from '../fields.js'
import { folderOf, inside } from '../folder/tree.js'
import type { IndexContext, IndexedData } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { tableLayoutOf } from '../table/layout.js'
import { findTemplate, MediaNames } from './find-template.js'
import { locate } from './reader.js'
import { columnsOf, fillTemplate, someRows, type Template } from './template.js'

const FOLDERS_DEEP = 3

/** The folders that a glob matches. Their files are not listed. */
export async function foldersMatching(root: string, glob: string): Promise<string[]> {
  const parts = glob.split('/')
  const leading = parts.map((_, at) => compileFileGlob(parts.slice(0, at + 1).join('/')))
  const found: string[] = []
  const enters = (folder: string): boolean => {
    const depth = folder.split('/').length
    const fits = leading[depth - 1](folder) && !isHiddenPath(`${folder}/`)
    if (fits && depth === parts.length) found.push(folder)
    return fits && depth < parts.length
  }
  await walk(root, { enters })
  return found
}

/** A few paths that a table gives, and whether any of them leads to a file from one of `folders`. */
export async function tryPaths(
  table: DatasetDescription,
  template: Template,
  root: string,
  folders = [''],
): Promise<{ example?: string; found: boolean }> {
  const names = (await someRows(table, columnsOf(template))).flatMap((row) => fillTemplate(template, row) ?? [])
  for (const name of names) {
    for (const folder of folders) {
      if (await findFile(await locate(root, path.isAbsolute(name) ? name : inside(folder, name))))
        return { example: name, found: true }
    }
  }
  return { example: names[0], found: names.length === 0 }
}

/** One path for all splits, or each its own. */
export function mediaSetting(templates: [split: string, template: string][]): string | Record<string, string> {
  return new Set(templates.map(([, template]) => template)).size === 1 ? templates[0][1] : Object.fromEntries(templates)
}

/** Looks near the tables for the files that `columns` name. */
export async function mediaOffers(
  field: string,
  columns: string[],
  splits: IndexedData['splits'],
  { root, options }: IndexContext,
): Promise<Offer[]> {
  const { keys } = await walk(root, { enters: (folder) => folder.split('/').length <= FOLDERS_DEEP })
  const names = new MediaNames(keys.filter(mediaOf))
  const templates: [string, string][] = []
  for (const [split, table] of Object.entries(splits)) {
    const found = await findTemplate(table, names, columns)
    if (found) templates.push([split, found.template])
  }
  if (templates.length === 0) return []
  const types = Object.entries(options.types ?? {}).filter(([name]) => name !== field)
  const dataset = {
    media: { ...options.media, [field]: mediaSetting(templates) },
    types: types.length > 0 ? Object.fromEntries(types) : undefined,
  }
  return [{ title: `The files are ${templates[0][1]}`, dataset }]
}

/** A column that `dataset.types` makes an image or audio field may name files that lie in another folder. */
export async function checkPathColumns({ splits }: IndexedData, context: IndexContext): Promise<void> {
  const [table] = Object.values(splits)
  const { columns = [], files = [] } = tableLayoutOf(table) ?? {}
  const { root, options } = context
  for (const {
    field: { name, kind },
    cast,
  } of columns) {
    if (kind !== 'text' || (cast !== 'image' && cast !== 'audio') || options.fields?.includes(name) === false) continue
    const { example, found } = await tryPaths(table, ['', name, ''], root, [folderOf(files[0].key), ''])
    const offers = found ? [] : await mediaOffers(name, [name], splits, context)
    if (offers.length === 0) continue
    const cause = `the files that "${name}" names, such as ${example}, are not beside ${files[0].key}`
    throw questionError(root, cause, offers, 'Give their path in "dataset.media", in place of the type.')
  }
}
