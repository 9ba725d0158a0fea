import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError } from '../errors/errors.js'
import { listOf, plural, suggest } from '../errors/wording.js'
import { asBuffer } from '../runtime/memory.js'
import { ambiguousError, unsupportedError } from '../storage/data-errors.js'
import { detectAnnotated } from './annotations/detect.js'
import { baseName, formatClaiming, METADATA } from './claims.js'
import type { Format, SplitListing } from './format.js'
import { checkNoneUnread, leftoversAmong, withoutTwins } from './manifests/leftovers.js'
import { mediaOf } from './fields.js'
import { jsonTables } from './text/json-files.js'
import { pointersAmong } from './pointers.js'
import { questionError } from './question.js'
import { pointerError } from '../storage/lfs.js'
import { leftOut } from '../storage/listing/walk.js'
import type { Listing } from '../storage/listing/list.js'
import { joinLocation } from '../storage/location.js'
import { FORMATS } from './registry.js'
import { appendTo } from './splits.js'
import { isTable } from './table/is-table.js'
import { findFile, withBytes } from '../storage/storage.js'

export interface Detected {
  format: Format
  keys: string[]
}

type Claimed = Map<Format | undefined, string[]>

const HOW_TO_CHOOSE = 'open one file or a glob, or set "dataset.format" or --format.'
/** Enough for the first line of a JSON Lines file. */
const SIGNATURE_BYTES = 65_536
const JSONL = FORMATS.find(({ name }) => name === 'jsonl')

const OTHER_MEDIA: [RegExp, string][] = [
  [/\.(heic|heif|avif|jxl|jp2|exr|dcm)$/i, 'Save the images as .png or .jpg.'],
  [/\.(m4a|aac|aiff?|wma|sph)$/i, 'Convert the audio to FLAC or WAV.'],
]

/** Kinds that people try, and what to do with each. */
const ADVICE: [RegExp, string][] = [
  ...OTHER_MEDIA,
  [/\.(7z|rar|bz2|xz)$/i, 'Unpack it, and open what it holds.'],
  [/\.(xlsx?|ods)$/i, 'Save the sheet as CSV.'],
  [
    /\.(pkl|pickle|pt|pth|joblib)$/i,
    'Pickles can run code, and are never read. Save the arrays as npz or safetensors.',
  ],
  [/\.(mat|tfrecords?|mdb)$/i, 'Convert it to Parquet, npz or WebDataset.'],
  [/\.json$/i, 'Save the records as one array of objects, or one object on each line.'],
]

function formatNames(): string[] {
  return FORMATS.map(({ name }) => name)
}

function describe({ format, keys }: Detected): string {
  return `${format.name} (${listOf(keys, 3)})`
}

async function nothingToRead(location: string, { root, keys, origin, warnings }: Listing): Promise<BatchscopeError> {
  const [pointer] = (await pointersAmong(root, keys)).found
  if (pointer) return pointerError(pointer)
  if (keys.length === 0) {
    const message = [`${location} is empty.`, ...warnings].join(' ')
    return new BatchscopeError('DATASET_EMPTY', `${message}\nChoose a folder that holds data.`, { path: location })
  }
  const advice = ADVICE.find(([kind]) => keys.some((key) => kind.test(key)))?.[1]
  return unsupportedError(
    location,
    origin === 'file'
      ? 'its format is not supported'
      : `it holds no data in a supported format, only ${listOf(keys, 3)}`,
    `${advice ?? 'If only its name is unusual, set "dataset.format" or --format.'} Supported: ${formatNames().join(', ')}.`,
  )
}

async function bySignature({ root, keys }: Listing): Promise<Format | undefined> {
  const file = await findFile(joinLocation(root, keys[0]))
  const start = file && (await withBytes(file, (source) => source.read(0, Math.min(source.size, SIGNATURE_BYTES))))
  return start && FORMATS.find(({ signature }) => signature?.test(asBuffer(start).toString('latin1')))
}

/** The files that the config or the path names one by one, which are meant whatever their endings. */
function namedSingly({ origin, keys, stated }: SplitListing): string[] {
  const parts = stated ? [...stated.values()].flat() : [{ origin, keys }]
  return parts.flatMap((part) => (part.origin === 'file' ? part.keys : []))
}

/** The `.json` files that are tables. One that a split names singly is taken for one, whatever it holds. */
async function jsonAmong(listing: SplitListing): Promise<Set<string>> {
  const named = listing.stated ? namedSingly(listing).filter((key) => /\.json$/i.test(key)) : []
  return new Set([...(await jsonTables(listing)), ...named])
}

async function chosen(name: string, location: string, listing: SplitListing): Promise<Detected> {
  const format = FORMATS.find((candidate) => candidate.name === name)
  if (!format) {
    const message = `"dataset.format" cannot be "${name}".\n${suggest(name, [...formatNames(), 'module'])}`
    throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.format' })
  }
  const named = new Set(namedSingly(listing).filter((key) => !formatClaiming(key)))
  if (format === JSONL) for (const key of await jsonAmong(listing)) named.add(key)
  const keys = listing.keys.filter((key) => format.claims.test(baseName(key)) || named.has(key))
  if (keys.length > 0) return { format, keys }
  if (listing.origin !== 'folder') return { format, keys: listing.keys }
  const message = `${location} holds no ${name} files.\nChoose another format, or name the files with a glob.`
  throw new BatchscopeError('DATASET_EMPTY', message, { path: location })
}

/** Some settings describe only a table, or only a folder of images or clips. */
function suits(format: Format, { media, labels, splitLists }: DatasetConfig): boolean {
  if (media) return isTable(format)
  return !(labels ?? splitLists) || Boolean(format.oneSampleEach) || format.name === 'webdataset'
}

/** Photos often lie beside a stray table, and tables beside a figure or two. Any other mix is the user's to choose from. */
function likeliest(candidates: Detected[], hasMetadata: boolean): Detected | undefined {
  const total = candidates.reduce((sum, { keys }) => sum + keys.length, 0)
  const mostlyMedia = candidates.find(
    ({ format, keys }) => format.oneSampleEach && (hasMetadata || keys.length > total / 2),
  )
  const containers = candidates.filter(({ format }) => !format.oneSampleEach)
  return mostlyMedia ?? (containers.length === 1 ? containers[0] : undefined)
}

/** A few files of a kind that is not read may be left out, as torchvision leaves them, but not most of the dataset. */
function checkOtherMedia(
  location: string,
  { format, keys }: Detected,
  others: string[],
  warn: (message: string) => void,
): void {
  for (const [kind, advice] of OTHER_MEDIA) {
    const unread = others.filter((key) => kind.test(key))
    if (unread.length === 0) continue
    const files = `${plural(unread.length, 'file')} of an unsupported kind: ${listOf(unread, 3)}`
    if (unread.length > keys.length) {
      const fix = `${advice} To read only the rest, set "dataset.format" or --format to ${format.name}.`
      throw unsupportedError(location, `it is mostly ${files}`, fix)
    }
    warn(`Left out ${files}. ${advice}`)
  }
}

/** Sorts the files by the format that claims them. Those of none are under undefined. */
async function claimFiles(
  listing: SplitListing,
  asTables: boolean,
): Promise<{ claimed: Claimed; hasMetadata: boolean }> {
  const { keys } = listing
  // JSON is not looked for among many media files, unless it is known to describe them.
  const json = await jsonAmong(asTables ? { ...listing, keys: keys.filter((key) => !mediaOf(key)) } : listing)
  const claimed: Claimed = new Map()
  const claim = (key: string): void =>
    appendTo(claimed, formatClaiming(key) ?? (json.has(key) ? JSONL : undefined), key)
  const data = asTables ? keys : keys.filter((key) => !METADATA.test(key))
  data.forEach(claim)
  const hasMetadata = data.length < keys.length
  if (hasMetadata && ![...claimed.keys()].some((format) => format?.oneSampleEach)) {
    claimed.clear()
    keys.forEach(claim)
  }
  return { claimed, hasMetadata }
}

/** Less what the writers' own tools leave out, and with each file once. */
function withoutLeftovers(found: Detected[], { origin }: Listing, warn: (message: string) => void): Detected[] {
  if (origin === 'file') return found
  const leftovers = leftoversAmong(
    found.flatMap(({ format, keys }) => (format.oneSampleEach ? [] : keys)),
    origin,
  )
  leftOut([...leftovers], 'work file', 'work files').forEach(warn)
  return found
    .map(({ format, keys }) => ({
      format,
      keys: format.oneSampleEach ? keys : withoutTwins(keys.filter((key) => !leftovers.has(key))),
    }))
    .filter(({ keys }) => keys.length > 0)
}

function askFormat(location: string, { root }: Listing, candidates: Detected[]): BatchscopeError {
  const offers = candidates.map((candidate) => ({
    title: describe(candidate),
    // Only its members tell which of two formats a tar file is, so it is opened by its path where that is enough.
    dataset:
      candidate.format.name === 'webdataset' && candidate.keys.length === 1
        ? { path: joinLocation(root, candidate.keys[0]), files: undefined }
        : { format: candidate.format.name },
  }))
  return questionError(
    location,
    `it holds ${candidates.map(describe).join(', ')}`,
    offers,
    `To choose, ${HOW_TO_CHOOSE}`,
  )
}

/** Picks the format, and the files that are its own. Passing over other data always comes with a warning. */
export async function detectFormat(
  location: string,
  listing: SplitListing,
  options: DatasetConfig,
  warn: (message: string) => void,
): Promise<Detected> {
  const annotated = await detectAnnotated(listing, options)
  if (annotated) return annotated
  if (options.format !== undefined) {
    const [choice] = withoutLeftovers([await chosen(options.format, location, listing)], listing, warn)
    if (choice) return choice
    throw await nothingToRead(location, listing)
  }
  const { claimed, hasMetadata } = await claimFiles(listing, options.media !== undefined)
  const all = [...claimed].flatMap(([format, keys]) => (format ? [{ format, keys }] : []))
  const suited = all.filter(({ format }) => suits(format, options))
  const candidates = withoutLeftovers(suited.length > 0 ? suited : all, listing, warn)
  if (candidates.length === 0) {
    const areNamed = listing.keys.length > 0 && namedSingly(listing).length >= listing.keys.length
    const csv = options.media && FORMATS.find(({ name }) => name === 'csv')
    const format = areNamed ? ((await bySignature(listing)) ?? csv) : undefined
    if (format) return { format, keys: listing.keys }
    throw await nothingToRead(location, listing)
  }
  const choice = likeliest(candidates, hasMetadata)
  if (!choice) throw askFormat(location, listing, candidates)
  // Metadata may name both images and audio, and reports the files that it does not name.
  const named = (format: Format): boolean => hasMetadata && Boolean(format.oneSampleEach && choice.format.oneSampleEach)
  const others = candidates.filter((candidate) => candidate !== choice && !named(candidate.format))
  if (others.length > 0) {
    warn(
      `Read as ${choice.format.name}, leaving out ${others.map(describe).join(', ')}. To read other data, ${HOW_TO_CHOOSE}`,
    )
  }
  const unclaimed = claimed.get(undefined) ?? []
  if (choice.format.oneSampleEach) checkOtherMedia(location, choice, unclaimed, warn)
  else checkNoneUnread(listing.root, choice.format, choice.keys, unclaimed)
  return choice
}

/** The tables that describe the files of a media folder. */
export function detectMetadata({ root, origin, stated, keys: listed }: SplitListing): Detected | undefined {
  const keys = origin === 'folder' || stated ? listed.filter((key) => METADATA.test(key)) : []
  const formats = new Set(keys.map((key) => FORMATS.find(({ claims }) => claims.test(key))!))
  const [format] = formats
  if (formats.size <= 1) return format && { format, keys }
  const fix = 'Keep one kind, or open a folder that has one.'
  throw ambiguousError(root, `its metadata files are of several kinds: ${listOf(keys)}`, fix)
}
