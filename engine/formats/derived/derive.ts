import type { DatasetDescription } from '../../dataset/description.js'
import type { DatasetConfig } from '../../dataset/options.js'
import type { Field } from '../../dataset/sample.js'
import { suggest } from '../../errors/wording.js'
import { digestOf } from '../../storage/cache/index-cache.js'
import { labelField, mediaField, mediaOf, type Media } from '../fields.js'
import { indexClassFolders } from '../folder/media-folder.js'
import { inside } from '../folder/tree.js'
import type { Format, IndexContext, IndexedData, StatedSplits } from '../format.js'
import { questionError } from '../question.js'
import { inSplitOrder, keysOf } from '../splits.js'
import { invalidSetting, settingFor } from '../table/plan.js'
import { findLabelSet, type LabelSet } from './label-sets.js'
import { foldersMatching, mediaOffers, tryPaths } from './lost-files.js'
import { DERIVED_READER, type DerivedState, type MediaTemplate } from './reader.js'
import { columnsOf, parseTemplate, partAtWildcard } from './template.js'

type Splits = IndexedData['splits']

function columnNames(splits: Splits): string[] {
  return [...new Set(Object.values(splits).flatMap(({ fields }) => fields.map(({ name }) => name)))]
}

function checkNames(key: string, names: string[], known: string[], noun: string): void {
  const unknown = names.find((name) => !known.includes(name))
  if (unknown !== undefined)
    throw invalidSetting(key, `names "${unknown}", and there is no such ${noun}.\n${suggest(unknown, known)}`)
}

/** Opens the tables with no thought of the new fields. Beside media, a column named `label` is the label, as in metadata. */
async function indexTables(
  format: Format,
  context: IndexContext,
  classes: DatasetConfig['classes'],
): Promise<IndexedData> {
  const { media, multiLabel = {}, types = {} } = context.options
  const { index } = await format.load()
  const isCsv = (context.metadata?.format ?? format).name === 'csv'
  const lists = Object.keys(multiLabel).filter((name) => isCsv && !(name in types))
  const options = {
    ...context.options,
    types: { ...types, ...Object.fromEntries(lists.map((name) => [name, 'text' as const])) },
  }
  const typed = Object.values(types).includes('label')
  if (typed) return index({ ...context, options: { ...options, classes } })
  const plain = await index({ ...context, options: { ...options, classes: undefined } })
  const fields = Object.values(plain.splits).flatMap((split) => split.fields)
  const label =
    media && !('label' in types || 'label' in multiLabel) ? fields.find(({ name }) => name === 'label') : undefined
  const named = label?.kind === 'text' || (label?.dtype === 'int64' && label.kind === 'number' && classes !== undefined)
  if (named) return index({ ...context, options: { ...options, classes, types: { ...options.types, label: 'label' } } })
  if (classes && fields.some(({ kind }) => kind === 'label'))
    return index({ ...context, options: { ...options, classes } })
  if (label?.kind !== 'number' || label.dtype !== 'int64') return plain
  for (const split of Object.values(plain.splits)) {
    split.fields = split.fields.map((field) => (field.name === 'label' ? labelField('label') : field))
  }
  return plain
}

/** Each split's path for one field of `dataset.media`. A split that lacks a path, or one of its columns, lacks the field. */
async function templatesOf(field: string, splits: Splits, context: IndexContext): Promise<Map<string, MediaTemplate>> {
  const { root, options, warn } = context
  const setting = options.media![field]
  if (typeof setting !== 'string')
    checkNames(`media.${field}`, Object.keys(setting), Object.keys(splits), 'split of a table')
  const tried = []
  for (const [split, table] of Object.entries(splits)) {
    const text = typeof setting === 'string' ? setting : settingFor(setting, split)
    if (text === undefined) continue
    const { glob, template } = partAtWildcard(parseTemplate(text))
    const folders = glob === undefined ? undefined : await foldersMatching(root, glob)
    const columns = columnsOf(template)
    checkNames(`media.${field}`, columns, columnNames(typeof setting === 'string' ? splits : { table }), 'column')
    if (columns.every((column) => table.fields.some(({ name }) => name === column))) {
      const { example, found } = await tryPaths(table, template, root, folders)
      tried.push({ split, template, folders, found, example: example && inside(glob ?? '', example) })
    }
  }
  const lost = tried.filter(({ found }) => !found)
  if (lost.length > 0 && lost.length === tried.length && options.fields?.includes(field) !== false) {
    const offers = await mediaOffers(field, columnsOf(lost[0].template), splits, context)
    const cause = `"dataset.media.${field}" leads to no file, such as ${lost[0].example}`
    throw questionError(root, cause, offers, `Give the path from ${root}, with its extension.`)
  }
  for (const { split, example } of lost) {
    warn(
      `The samples of split "${split}" will fail, since "dataset.media.${field}" leads to no file, such as ${example}. It may be a map from split to path.`,
    )
  }
  const media =
    tried.map(({ example }) => example && mediaOf(example)).find(Boolean) ||
    (/audio|wav|flac|mp3|speech/i.test(field) ? 'audio' : 'image')
  return new Map(tried.map(({ split, template, folders }) => [split, { field, media, template, folders }]))
}

function derive(state: DerivedState): DatasetDescription<DerivedState> {
  const { base, media, labelSets, renamed } = state
  const names = new Map([...renamed].map(([name, stored]) => [stored, name]))
  const kept = base.fields.filter(({ name }) => !media.some(({ field }) => field === name))
  const fields = kept.map((field): Field => {
    const { name } = field
    const classes = labelSets.find((set) => set.field === name)?.names
    return classes
      ? { name, kind: 'tensor', dtype: 'float32', shape: [classes.length], classes }
      : { ...field, name: names.get(name) ?? name }
  })
  return {
    ...base,
    reader: DERIVED_READER,
    state,
    fields: [...media.map((each) => mediaField(each.field, each.media)), ...fields],
    fingerprint: digestOf([base.fingerprint, media.map(({ template }) => template)]),
  }
}

/** The splits that `dataset.files` gives a folder of media and no table. */
async function indexFolders(stated: StatedSplits, context: IndexContext): Promise<IndexedData & { media: Media }> {
  const listed = [...stated.values()].flatMap(keysOf)
  const media = mediaOf(listed.find(mediaOf)!)!
  const keys = listed.filter((key) => mediaOf(key) === media)
  return { ...(await indexClassFolders(media, { ...context, stated, keys, listed, folders: [] })), media }
}

/** Adds the fields of `dataset.media` and `dataset.multiLabel` to a table, and joins it to any splits that are `folders`. */
export async function indexDerived(
  format: Format,
  context: IndexContext,
  folders?: StatedSplits,
): Promise<IndexedData> {
  const { root, options } = context
  const other = folders && (await indexFolders(folders, context))
  const shared = other?.classes?.length ? other.classes : undefined
  const tables = await indexTables(format, context, options.classes ?? shared)
  const { splits } = tables
  const label = Object.values(splits)
    .flatMap(({ fields }) => fields)
    .find(({ kind }) => kind === 'label')
  const templates = []
  for (const field of Object.keys(options.media ?? {})) templates.push(await templatesOf(field, splits, context))
  checkNames('multiLabel', Object.keys(options.multiLabel ?? {}), columnNames(splits), 'column')
  const labelSets: LabelSet[] = []
  for (const [field, separator] of Object.entries(options.multiLabel ?? {})) {
    const having = Object.values(splits).filter(({ fields }) => fields.some(({ name }) => name === field))
    const pinned = label || labelSets.length > 0 ? undefined : options.classes
    labelSets.push(await findLabelSet(field, separator, having, pinned, context))
  }
  // A model takes the same fields from every split.
  const renamed = new Map(shared && label && !columnNames(splits).includes('label') ? [['label', label.name]] : [])
  const described = new Map<string, DatasetDescription>()
  for (const [split, base] of Object.entries(splits)) {
    const media = templates.flatMap((bySplit) => bySplit.get(split) ?? [])
    described.set(split, derive({ root, base, format: format.name, media, labelSets, renamed }))
  }
  for (const [split, base] of Object.entries(other?.splits ?? {})) {
    const own = new Map([[Object.keys(options.media!)[0], other!.media]])
    described.set(
      split,
      derive({ root, base, format: `${other!.media}-folder`, media: [], labelSets: [], renamed: own }),
    )
  }
  return {
    splits: Object.fromEntries(inSplitOrder(described)),
    files: { ...tables.files, ...other?.files },
    classes: shared ?? (label ? tables.classes : labelSets.at(0)?.names),
  }
}
