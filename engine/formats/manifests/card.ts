import path from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import type { DatasetConfig } from '../../dataset/options.js'
import { tableOptions } from '../../dataset/table-options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import type { Listing } from '../../storage/listing/list.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { compileFileGlob, fixedFolderOf } from '../../storage/listing/patterns.js'
import { joinLocation } from '../../storage/location.js'
import type { StatedPart } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { DEFAULT_SPLIT } from '../splits.js'
import { chooseSubset, lackingError, type Manifest } from './manifest.js'

/* The `configs` of a Hugging Face dataset card, as `datasets.load_dataset` reads them. */

const patterns = z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)])
const configSchema = z.looseObject({
  config_name: z.string(),
  data_dir: z.string().optional(),
  data_files: z
    .union([
      patterns.transform((path) => [{ split: DEFAULT_SPLIT, path }]),
      z.array(z.object({ split: z.string(), path: patterns })).min(1),
      z.record(z.string(), patterns).transform((all) => Object.entries(all).map(([split, path]) => ({ split, path }))),
    ])
    .optional(),
})
type CardConfig = z.output<typeof configSchema>

/** Parameters of that library's readers which change the rows or columns, and which no setting of ours matches. */
const UNFOLLOWED =
  /^(names|column_names|header|skiprows|skipfooter|nrows|comment|quotechar|quoting|escapechar|thousands|field|usecols|columns|filters|drop_metadata)$/
/** What that library leaves out of any pattern that does not spell it. */
const UNASKED = /(?<=^|\/)(\.[^/]*|__[^/]*(?=\/)|(README\.md|config\.json|dummy_data\.zip)$)/g
const TRUE = /^(true|yes|on)$/i

/** Every scalar stays text, so that a subset named `2020` or `1.0` keeps its spelling. */
export function configsIn(frontMatter: string): CardConfig[] {
  const card = parse(frontMatter, { schema: 'failsafe', merge: true, uniqueKeys: false, logLevel: 'error' }) as unknown
  const { configs } = Object(card) as { configs?: unknown }
  // Early cards list only the names, which a loading script defined.
  if (!Array.isArray(configs) || configs.every((config) => typeof config === 'string')) return []
  const given = configs.map((config) => Object.entries(Object(config) as object))
  const result = z
    .array(configSchema)
    .safeParse(
      given.map((entries) => Object.fromEntries(entries.filter(([, value]) => !/^(null|~|)$/.test(`${value}`)))),
    )
  if (result.success) return result.data
  throw new Error(`configs.${result.error.issues[0].path.join('.')} is not as Hugging Face defines it`)
}

function matching(pattern: string, keys: readonly string[]): StatedPart {
  const matches = compileFileGlob(pattern)
  const spelled = pattern.match(UNASKED)?.length ?? 0
  const own = keys.filter((key) => matches(key) && (key.match(UNASKED)?.length ?? 0) <= spelled)
  const origin = /[*?[]/.test(pattern) ? 'folder' : 'file'
  return { folder: fixedFolderOf(pattern), keys: sortByCodePoint(own), origin }
}

function settingsOf({ sep, delimiter = sep, encoding, decimal, drop_labels: drop }: CardConfig): Manifest['settings'] {
  return {
    delimiter: tableOptions.delimiter.safeParse(delimiter === '\\t' ? '\t' : delimiter).data,
    encoding: tableOptions.encoding.safeParse(String(encoding).toLowerCase()).data,
    decimal: tableOptions.decimal.safeParse(decimal).data,
    labels: TRUE.test(String(drop)) ? 'none' : undefined,
  }
}

export function followCard(
  { root, keys: readable, flawed }: Listing,
  card: string,
  configs: CardConfig[],
  subset: DatasetConfig['subset'],
): Manifest {
  // A link to a blob that was never fetched is a file of its split all the same.
  const keys = readable.concat([...flawed.keys()])
  const defaults = configs.filter((each) => each.config_name === 'default' || TRUE.test(String(each.default)))
  const [names, defaultNames] = [configs, defaults].map((some) => [...new Set(some.map((each) => each.config_name))])
  const name = chooseSubset(root, names, defaultNames, subset)
  const config = configs.findLast((each) => each.config_name === name)!
  const folder = path.posix.join(card, '..', config.data_dir ?? '', '.').replace(/^\.$/, '')
  const stated = config.data_files?.map(({ split, path: own }) => {
    const globs = own.map((pattern) => path.posix.join(folder, pattern))
    return { split, globs, parts: globs.map((glob) => matching(glob, keys)) }
  })
  const whole = stated?.filter(({ parts }) => parts.every((part) => part.keys.length > 0))
  const files = whole ? Object.fromEntries(whole.map(({ split, globs }) => [split, globs])) : { train: folder || '.' }
  const settings = settingsOf(config)
  const asFiles = (title: string): Offer[] =>
    whole?.length === 0 ? [] : [{ title, dataset: { path: root, subset: undefined, files } }]

  const lacking = stated
    ? stated.flatMap(({ globs, parts }) => globs.filter((_, at) => parts[at].keys.length === 0))
    : [folder].filter((own) => own && !keys.some((key) => key.startsWith(`${own}/`)))
  if (lacking.length > 0) {
    const { code, message, details } = lackingError(root, card, lacking)
    throw new BatchscopeError(code, message, { ...details, readings: asFiles('Only the splits that are here') })
  }
  const unfollowed = Object.keys(config).filter((key) => UNFOLLOWED.test(key))
  if (unfollowed.length > 0) {
    const cause = `${joinLocation(root, card)} reads subset "${name}" with ${listOf(unfollowed)}, which Batchscope does not follow`
    const fix = 'Name the files in "dataset.files", and describe them with settings such as "dataset.header".'
    throw questionError(root, cause, asFiles('The files as they are'), fix)
  }
  return { folder, subset: name, settings, splits: stated?.map(({ split, parts }) => [split, parts]) }
}
