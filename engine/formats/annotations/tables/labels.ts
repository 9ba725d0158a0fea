import { openReader, type DatasetDescription } from '../../../dataset/description.js'
import { readFields } from '../../../dataset/read-fields.js'
import type { RawSample } from '../../../dataset/sample.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { pinnedClasses, resolveClasses } from '../../classes.js'
import type { IndexContext } from '../../format.js'
import { settingFor } from '../../table/plan.js'
import { listOfPart, type Part } from './cells.js'
import { fromRows } from './find-columns.js'

export const LABEL_NAME = /^(categor(y|ies)|labels?|class(es)?|names?)(_?(ids?|names?|labels?))?$/i

export interface ObjectClasses {
  names: string[]
  /** By what the table holds, where that is not the label itself. */
  labels?: Map<string, number>
}

async function namesIn(table: DatasetDescription, part: Part, found: Set<string>): Promise<void> {
  const reader = await openReader(table)
  for (let index = 0; index < table.length; index++) {
    const [cell] = await readFields(reader, index, [part[0]])
    const rows = cell instanceof BatchscopeError ? [] : [{ [part[0]]: cell }]
    for (const name of fromRows(rows, (row) => listOfPart(row, part))) if (typeof name === 'string') found.add(name)
  }
  reader.close?.()
}

/** One class map for the objects of all splits. */
export async function objectClasses(
  tables: DatasetDescription[],
  rows: RawSample[],
  part: Part,
  { options, warn }: Pick<IndexContext, 'options' | 'warn'>,
): Promise<ObjectClasses> {
  // The config's classes belong to a label of the whole image, where there is one.
  const pinned = tables.some(({ fields }) => fields.some(({ kind }) => kind === 'label')) ? undefined : options.classes
  if (fromRows(rows, (row) => listOfPart(row, part)).some((value) => typeof value === 'string')) {
    const found = new Set<string>()
    for (const table of tables) await namesIn(table, part, found)
    return resolveClasses(found, pinned, warn)
  }
  const declared = settingFor(tables[0].fields.find(({ name }) => name === part[0])!.innerClasses, part[1] ?? '')
  if (!pinned) return { names: declared ?? [] }
  if (!declared || String(pinnedClasses(pinned).names) === String(declared))
    return { names: pinnedClasses(pinned).names }
  const { names, labels } = resolveClasses(declared, pinned, warn)
  return { names, labels: new Map(declared.map((name, id) => [String(id), labels.get(name)!])) }
}
