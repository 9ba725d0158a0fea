import type { DatasetConfig } from '../dataset/options.js'
import { formatClaiming } from './claims.js'
import { mediaOf } from './fields.js'
import type { Format, IndexContext, IndexedData, SplitListing, StatedPart, StatedSplits } from './format.js'
import { keysOf } from './splits.js'
import { isTable } from './table/is-table.js'
import { invalidSetting } from './table/plan.js'

function holdsOnlyMedia(parts: readonly StatedPart[]): boolean {
  const isData = (key: string, { origin }: StatedPart): boolean =>
    !mediaOf(key) && (origin === 'file' || isTable(formatClaiming(key)))
  return keysOf(parts).some(mediaOf) && !parts.some((part) => part.keys.some((key) => isData(key, part)))
}

/** With `dataset.media`, a split may be a folder of media that no table names. The rest of the listing is the tables'. */
export function setFoldersAside(
  listing: SplitListing,
  { media }: DatasetConfig,
): { listing: SplitListing; aside?: StatedSplits } {
  const all = media && listing.stated ? [...listing.stated] : []
  const aside = new Map(all.filter(([, parts]) => holdsOnlyMedia(parts)))
  if (aside.size === 0 || aside.size === all.length) return { listing }
  const stated = new Map(all.filter(([split]) => !aside.has(split)))
  return { listing: { ...listing, stated, keys: [...new Set([...stated.values()].flatMap(keysOf))] }, aside }
}

/** A setting that the format would pass over is an error. */
function checkSettings(format: Format, { options, metadata }: IndexContext, aside?: StatedSplits): void {
  const table = 'a table.\nName one in "dataset.path" or "dataset.files", or remove it.'
  const folder = 'a folder of images or clips.\nFor a table, see "dataset.types" and "dataset.splitBy".'
  const needs = {
    media: !isTable(format) && table,
    boxes: format.annotated && table,
    multiLabel: !isTable(format) && !metadata && table,
    labels: (isTable(format) || format.annotated) && !aside && folder,
    splitLists: (!format.oneSampleEach || format.name === 'coco') && !aside && folder,
  }
  for (const [key, need] of Object.entries(needs)) {
    if (need && options[key as keyof typeof needs])
      throw invalidSetting(key, `is set, but the data is ${format.name} and not ${need}`)
  }
}

/** Indexes a format's files, with what the config says of the media that a table names. */
export async function indexWithMedia(
  format: Format,
  context: IndexContext,
  aside?: StatedSplits,
): Promise<IndexedData> {
  const { options, origin, listed } = context
  checkSettings(format, context, aside)
  if (options.media ?? options.multiLabel)
    return (await import('./derived/derive.js')).indexDerived(format, context, aside)
  const typed = Object.values(options.types ?? {}).some((type) => type === 'image' || type === 'audio')
  const media = isTable(format) && origin === 'folder' && !typed && !options.format ? listed.filter(mediaOf) : []
  if (media.length > 0) await (await import('./folder/ignored.js')).checkMediaIsUnnamed(format, media, context)
  const indexed = await (await format.load()).index(context)
  if (typed && isTable(format)) await (await import('./derived/lost-files.js')).checkPathColumns(indexed, context)
  return indexed
}
