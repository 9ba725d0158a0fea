import { BatchscopeError } from '../errors/errors.js'
import { listOf, plural, suggest } from '../errors/wording.js'
import { asBuffer } from '../runtime/memory.js'
import { ambiguousError, unsupportedError } from '../storage/data-errors.js'
import type { Format } from './format.js'
import type { Listing } from '../storage/listing/list.js'
import { joinLocation } from '../storage/location.js'
import { FORMATS } from './registry.js'
import { appendTo } from './splits.js'
import { findFile, withBytes } from '../storage/storage.js'

export interface Detected {
  format: Format
  keys: string[]
}

export const METADATA = /(^|\/)metadata\.(csv|jsonl|parquet)$/
/** Enough for the first line of a JSON Lines file. */
const SIGNATURE_BYTES = 65_536

const OTHER_MEDIA: [RegExp, string][] = [
  [/\.(gif|heic|heif|avif|jxl|jp2|jfif|exr|dcm)$/i, 'Save the images as .png or .jpg.'],
  [/\.(mp3|flac|ogg|opus|m4a|aac|aiff?)$/i, 'Convert the audio to WAV.'],
]

/** Kinds that people try, and what to do with each. */
const ADVICE: [RegExp, string][] = [
  ...OTHER_MEDIA,
  [/\.(zip|7z|rar|bz2|xz|zst)$/i, 'Unpack it, and open what it holds.'],
  [/\.(xlsx?|ods)$/i, 'Save the sheet as CSV.'],
  [
    /\.(pkl|pickle|pt|pth|joblib)$/i,
    'Pickles can run code, and are never read. Save the arrays as npz or safetensors.',
  ],
  [/\.(h5|hdf5|mat|tfrecords?|mdb)$/i, 'Convert it to Parquet, npz or WebDataset.'],
  [/\.json$/i, 'Save the records as JSON Lines, one a line, in a .jsonl file.'],
]

function formatNames(): string[] {
  return FORMATS.map(({ name }) => name)
}

function baseName(key: string): string {
  return key.slice(key.lastIndexOf('/') + 1)
}

function describe({ format, keys }: Detected): string {
  return `${format.name} (${listOf(keys, 3)})`
}

function nothingToRead(location: string, { keys, origin, warnings }: Listing): BatchscopeError {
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

function chosen(name: string, location: string, listing: Listing): Detected {
  const format = FORMATS.find((candidate) => candidate.name === name)
  if (!format) {
    const message = `"dataset.format" cannot be "${name}".\n${suggest(name, [...formatNames(), 'module'])}`
    throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.format' })
  }
  const keys = listing.keys.filter((key) => format.claims.test(baseName(key)))
  if (keys.length > 0) return { format, keys }
  if (listing.origin !== 'folder') return { format, keys: listing.keys }
  const message = `${location} holds no ${name} files.\nChoose another format, or name the files with a glob.`
  throw new BatchscopeError('DATASET_EMPTY', message, { path: location })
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
    const files = `${plural(unread.length, 'file')} of an unsupported kind: ${listOf(unread, 3)}`
    if (unread.length > keys.length) {
      const fix = `${advice} To read only the rest, set "dataset.format" or --format to ${format.name}.`
      throw unsupportedError(location, `it is mostly ${files}`, fix)
    }
    if (unread.length > 0) warn(`Left out ${files}. ${advice}`)
  }
}

/** Picks the format, and the files that are its own. Passing over other data always comes with a warning. */
export async function detectFormat(
  location: string,
  listing: Listing,
  name: string | undefined,
  warn: (message: string) => void,
): Promise<Detected> {
  if (name !== undefined) return chosen(name, location, listing)
  const claimed = new Map<Format | undefined, string[]>()
  const metadata: string[] = []
  const claim = (key: string): void => {
    const base = baseName(key)
    appendTo(
      claimed,
      FORMATS.find(({ claims }) => claims.test(base)),
      key,
    )
  }
  for (const key of listing.keys) {
    if (METADATA.test(key)) metadata.push(key)
    else claim(key)
  }
  if (![...claimed.keys()].some((format) => format?.oneSampleEach) && metadata.length > 0) {
    claimed.clear()
    listing.keys.forEach(claim)
  }
  const candidates = [...claimed].flatMap(([format, keys]) => (format ? [{ format, keys }] : []))
  if (candidates.length === 0) {
    const format = listing.origin === 'file' ? await bySignature(listing) : undefined
    if (format) return { format, keys: listing.keys }
    throw nothingToRead(location, listing)
  }
  const choice = likeliest(candidates, metadata.length > 0)
  const howToChoose = 'open one file or a glob, or set "dataset.format" or --format.'
  if (!choice) {
    throw ambiguousError(location, `it holds ${candidates.map(describe).join(', ')}`, `To choose, ${howToChoose}`)
  }
  // Metadata may name both images and audio, and reports the files that it does not name.
  const named = (format: Format): boolean =>
    metadata.length > 0 && Boolean(format.oneSampleEach && choice.format.oneSampleEach)
  const others = candidates.filter((candidate) => candidate !== choice && !named(candidate.format))
  if (others.length > 0) {
    warn(
      `Read as ${choice.format.name}, leaving out ${others.map(describe).join(', ')}. To read other data, ${howToChoose}`,
    )
  }
  if (choice.format.oneSampleEach) checkOtherMedia(location, choice, claimed.get(undefined) ?? [], warn)
  return choice
}

/** The tables that describe the files of a media folder. */
export function detectMetadata({ root, origin, keys: listed }: Listing): Detected | undefined {
  const keys = origin === 'folder' ? listed.filter((key) => METADATA.test(key)) : []
  const formats = new Set(keys.map((key) => FORMATS.find(({ claims }) => claims.test(key))!))
  const [format] = formats
  if (formats.size <= 1) return format && { format, keys }
  const fix = 'Keep one kind, or open a folder that has one.'
  throw ambiguousError(root, `its metadata files are of several kinds: ${listOf(keys)}`, fix)
}
