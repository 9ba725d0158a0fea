import path from 'node:path'
import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError } from '../errors/errors.js'
import { formatCount } from '../errors/wording.js'
import { describeMedia } from '../media/describe.js'
import type { Progress } from '../runtime/task.js'
import { contentDigest } from '../storage/cache/content-digest.js'
import { tidyCache } from '../storage/cache/tidy.js'
import { digestOf } from '../storage/cache/index-cache.js'
import { pointerError } from '../storage/lfs.js'
import { isUrl, resolveLocation } from '../storage/location.js'
import { cacheLimit } from '../storage/limits.js'
import { fromDatasetRoot } from './annotations/detect.js'
import { settleMaskColours } from './annotations/mask-colours.js'
import { withBoxColumns } from './annotations/tables/tables.js'
import { formatClaiming } from './claims.js'
import { pinnedClasses } from './classes.js'
import { DataFiles } from './data-files.js'
import { detectFormat, detectMetadata, type Detected } from './detect.js'
import { checkFlawed } from './flawed.js'
import type { IndexContext, IndexedData, SplitListing } from './format.js'
import { gatherFiles } from './gather.js'
import { checkShardSets } from './manifests/shard-sets.js'
import { indexWithMedia, setFoldersAside } from './media-beside.js'
import { offeredFrom } from './offer-files.js'
import { pointersAmong } from './pointers.js'
import { openOrAsk } from './question.js'
import { keptByExtension, noteNewlyRead } from './skipped-kinds.js'
import type { Source } from './source.js'
import { checkSplitNames } from './split-doubts.js'
import { DEFAULT_SPLIT, groupBySplit, statedParts } from './splits.js'
import { checkStated } from './stated.js'
import { isTable } from './table/is-table.js'
import { invalidSetting } from './table/plan.js'
import { checkSplitColumn } from './views/split-column.js'
import { throttled } from '../runtime/throttled.js'

const PROGRESS_INTERVAL_MS = 50
/** A fault that every one of a thousand shards has would bury the rest of the output. */
const MAX_WARNINGS = 50

function shortened(warnings: string[]): string[] {
  const rest = warnings.length - MAX_WARNINGS
  return rest > 1 ? [...warnings.slice(0, MAX_WARNINGS), `There are ${formatCount(rest)} more warnings.`] : warnings
}

/** The dataset's class names. Labels that the data gives only as numbers take their names from the config. */
function nameClasses({ splits, classes }: IndexedData, pinned: DatasetConfig['classes']): string[] {
  const labels = Object.values(splits).flatMap(({ fields }) => fields.filter(({ kind }) => kind === 'label'))
  const own = classes?.length ? classes : labels.find((field) => field.classes?.length)?.classes
  if (own || !pinned) return own ?? []
  const { names } = pinnedClasses(pinned)
  for (const field of labels) if (field.name === labels[0].name && names.length > 0) field.classes = names
  return labels.length > 0 ? names : []
}

async function openModule(location: string, pinned: DatasetConfig['classes']): Promise<Source> {
  const { describeModuleDataset } = await import('../dataset/module-dataset.js')
  const data = {
    splits: { [DEFAULT_SPLIT]: await describeModuleDataset(location) },
    files: { [DEFAULT_SPLIT]: [path.basename(location)] },
  }
  await describeMedia(Object.values(data.splits))
  return { format: 'module', root: path.dirname(location), ...data, classes: nameClasses(data, pinned), warnings: [] }
}

/** Refuses files that are not all of one dataset, or not yet its data. */
async function checkFiles(listing: SplitListing, { format, keys }: Detected, options: DatasetConfig): Promise<void> {
  const { root, origin } = listing
  checkStated(listing, format, keys, options.files !== undefined)
  if (format.oneSampleEach) {
    // One pointer among photos is a sample that fails, as a damaged photo is.
    const { found, seen } = await pointersAmong(root, keys)
    if (found.length === seen) throw pointerError(found[0])
    return
  }
  const stated = statedParts({ stated: listing.stated, keys })
  if (!stated) checkSplitNames(root, keys)
  const splits = (): Map<string, string[]> => groupBySplit({ root, keys, stated, warn: () => undefined })
  for (const part of stated ? [...stated.values()].flat() : [{ keys, origin }]) checkShardSets(root, part, splits)
}

async function openData(given: DatasetConfig, report: IndexContext['report'], glance?: boolean): Promise<Source> {
  const location = resolveLocation(given.path)
  report({ label: 'Listing files', done: 0 })
  const { listing: all, settings } = await gatherFiles(location, given, (done) =>
    report({ label: 'Listing files', done }),
  )
  const options = { ...settings, ...given }
  const kept = options.skipExtensions ? { ...all, keys: all.keys.filter(keptByExtension(options)) } : all
  const { listing, aside } = setFoldersAside(await fromDatasetRoot(kept), options)
  const { root, origin, folders, stated } = listing
  const warnings = new Set(listing.warnings)
  const warn = (message: string): void => void warnings.add(message)
  const detected = await detectFormat(location, listing, options, warn).catch((error: unknown) => {
    checkFlawed(listing, undefined, warn)
    throw error
  })
  const { format, keys } = detected
  checkFlawed(listing, format, warn)
  await checkFiles(listing, detected, options)
  if (format.name === 'image-folder' || format.name === 'audio-folder') noteNewlyRead(keys, options, warn)
  const metadata = format.oneSampleEach && !format.annotated ? detectMetadata(listing) : undefined
  const files = new DataFiles(root, report)
  await files.fetch(format.oneSampleEach && format.name !== 'coco' ? (metadata?.keys ?? []) : keys)
  const { file, sidecar } = files
  const skims = isUrl(root) && (glance === true || files.bytes > cacheLimit() / 2)
  const found = { skims, root, keys, stated, listed: listing.keys, folders, metadata, origin, formatClaiming }
  const indexed = await indexWithMedia(format, { ...found, options, file, sidecar, report, warn }, aside).catch(
    (error: unknown) => {
      throw offeredFrom(root, error)
    },
  )
  // The folders alone no longer tell which files are samples.
  if (kept.keys.length < all.keys.length) delete indexed.folders
  if (Object.keys(indexed.splits).length === 0) {
    throw new BatchscopeError('DATASET_EMPTY', `${location} holds no samples.\nChoose other data.`, { path: location })
  }
  for (const [split, description] of Object.entries(indexed.splits)) {
    if (description.length === 0) warn(`Split "${split}" has no samples.`)
    const contents = await contentDigest(indexed.files[split].map(file), report)
    description.digest = digestOf([description.fingerprint, contents])
  }
  await describeMedia(Object.values(indexed.splits), options.exclude, warn)
  await settleMaskColours(format.annotated ? Object.values(indexed.splits) : [], { root, options })
  const data = format.annotated ? indexed : await withBoxColumns(indexed, { root, options, warn })
  const classes = nameClasses(data, options.classes)
  if ((isTable(format) || metadata) && classes.length === 0 && Object.keys(options.classes ?? {}).length > 0) {
    const fix = 'Make one so with "dataset.types", or remove it.'
    throw invalidSetting('classes', `is set, and no column is a label.\n${fix}`)
  }
  return { format: format.name, root, ...data, classes, warnings: shortened([...warnings]) }
}

/** Lists, detects and indexes. It blocks its thread, so callers use `openSource`. */
export default async function indexSource(
  { glance, ...options }: DatasetConfig & { glance?: boolean },
  send: (update: Progress) => void,
): Promise<Source> {
  const report = throttled(PROGRESS_INTERVAL_MS, send, 0)
  const open = async (each: DatasetConfig): Promise<Source> => {
    // Opening a module runs it, so it is never detected.
    const source =
      each.format === 'module' ? await openModule(each.path, each.classes) : await openData(each, report, glance)
    if (each.format !== 'module') await checkSplitColumn(source, each)
    const kept = each.indices ? (await import('./views/indices.js')).keepIndices(source, each.indices) : source
    if (!each.holdout && !each.splitBy) return kept
    return (await import('./views/divide.js')).divideTrain(kept, each, report)
  }
  const opening = isUrl(options.path)
    ? import('./open-remote.js').then(({ openRemote }) => openRemote(options, open))
    : openOrAsk({ ...options, path: resolveLocation(options.path) }, open)
  return options.format === 'module' ? opening : opening.finally(tidyCache)
}
