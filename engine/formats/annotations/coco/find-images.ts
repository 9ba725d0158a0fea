import { createHash } from 'node:crypto'
import path from 'node:path'
import { listOf, plural } from '../../../errors/wording.js'
import { cachedIndex } from '../../../storage/cache/index-cache.js'
import { mentionIn } from '../../folder/names.js'
import { folderOf, inside, nameOf, withoutExtension } from '../../folder/tree.js'
import type { IndexContext } from '../../format.js'
import { questionError } from '../../question.js'
import { splitsOfKeys } from '../../splits.js'
import { stringAt, unpackStrings } from '../../string-table.js'
import type { CocoFile } from './index-file.js'

const NAMES_TRIED = 64
const KEYS_JOINED = 1024
const NOT_ASCII = /[^\0-~]/

/** The listed images, and which of them an annotation file has named. */
export class Images {
  readonly digest: string
  private positions?: Map<string, number>
  private readonly named: Uint8Array

  constructor(private readonly keys: readonly string[]) {
    this.named = new Uint8Array(keys.length)
    const hash = createHash('sha256')
    for (let at = 0; at < keys.length; at += KEYS_JOINED)
      hash.update(`${keys.slice(at, at + KEYS_JOINED).join('\0')}\0`)
    this.digest = hash.digest('hex')
  }

  /** Each folder that holds some, and all above it. */
  folders(): string[] {
    const folders = new Set([''])
    for (const key of this.keys)
      for (let folder = folderOf(key); !folders.has(folder); folder = folderOf(folder)) folders.add(folder)
    return [...folders]
  }

  /** -1 where there is no such image. */
  positionOf(key: string): number {
    this.positions ??= this.keys.reduce((all, own, at) => all.set(composed(own), at), new Map<string, number>())
    return this.positions.get(key) ?? this.positions.get(composed(key)) ?? -1
  }

  /** The key as storage spells it. */
  take(position: number): string {
    this.named[position] = 1
    return this.keys[position]
  }

  unnamed(): string[] {
    return this.keys.filter((_, at) => !this.named[at])
  }
}

function composed(key: string): string {
  return NOT_ASCII.test(key) ? key.normalize() : key
}

/** A "file_name" starts from some folder here. If it is a path on another machine, only its last parts do. */
interface Place {
  folder: string
  parts?: number
}

function keyAt({ folder, parts }: Place, name: string): string {
  if (!/[/\\]/.test(name)) return inside(folder, name)
  const written = name.split(/[/\\]/)
  return path.posix.join(folder, ...(parts ? written.slice(-parts) : written))
}

/** How well a folder suits an annotation file by the names of both. */
function closeness(folder: string, key: string): number {
  const [own] = splitsOfKeys([key])
  const splits = folder.split('/').flatMap((name) => mentionIn(name)?.split.slice(0, 3) ?? [])
  const named = folder !== '' && withoutExtension(key).endsWith(nameOf(folder))
  if (own && splits.length > 0) return splits.includes(own.slice(0, 3)) ? 2 + Number(named) : -1
  return Number(named || folder === folderOf(key))
}

function placesOf({ file }: CocoFile, names: string[], images: Images): Place[] {
  const tried = names.filter((_, at) => at % Math.ceil(names.length / NAMES_TRIED) === 0)
  const folders = images.folders()
  for (const parts of [undefined, 2, 1]) {
    const scored = folders.flatMap((folder) => {
      const keys = tried.map((name) => keyAt({ folder, parts }, name)).filter((key) => images.positionOf(key) >= 0)
      if (keys.length === 0) return []
      const shared = file.key.split('/').findIndex((name, at) => name !== folder.split('/')[at])
      return [{ folder, parts, keys, score: [closeness(folderOf(keys[0]), file.key), keys.length, shared] }]
    })
    const compare = (a: number[], b: number[]): number => a.map((value, at) => b[at] - value).find(Boolean) ?? 0
    const [best, ...others] = scored.sort((a, b) => compare(a.score, b.score))
    // A name with ".." leads to the same file from several folders.
    if (best)
      return [best, ...others.filter(({ score, keys }) => !compare(score, best.score) && keys[0] !== best.keys[0])]
  }
  return []
}

/** Where the file's images lie, and the position of each among those listed. Matching is most of a large file's reopening. */
function matchImages(file: CocoFile, images: Images): Promise<{ places: Place[]; positions: Int32Array }> {
  const { key, encoding } = file.file
  return cachedIndex({ kind: 'coco-images-1', files: [file.file], options: [key, encoding, images.digest] }, () => {
    const names = unpackStrings(file.names)
    const [place = { folder: folderOf(key) }, ...rivals] = placesOf(file, names, images)
    const positions = Int32Array.from(names, (name) => images.positionOf(keyAt(place, name)))
    return { places: [place, ...rivals], positions }
  })
}

/** The key of each image that the file names. `files` is each split's annotation file. */
export async function findImages(
  split: string,
  file: CocoFile,
  images: Images,
  files: Record<string, string>,
  { root, warn }: IndexContext,
): Promise<string[]> {
  const { key } = file.file
  const { places, positions } = await matchImages(file, images)
  if (places.length > 1) {
    const folders = places.map(({ folder }) => folder || '.')
    const offers = folders.map((folder) => ({
      title: `The images in ${folder}`,
      dataset: { files: { ...files, [split]: [key, folder] } },
    }))
    const fix = 'Give the split its annotation file and its folder in "dataset.files".'
    throw questionError(root, `the images of ${key} may be those in any of ${listOf(folders)}`, offers, fix)
  }
  const missing: string[] = []
  const keys: string[] = []
  positions.forEach((position, at) => {
    keys.push(position >= 0 ? images.take(position) : keyAt(places[0], stringAt(file.names, at)))
    if (position < 0) missing.push(keys[at])
  })
  if (missing.length > 0) {
    warn(
      `${key} names ${plural(missing.length, 'image')} that cannot be found, and will fail to load: ${listOf(missing, 3)}. ` +
        'If they lie elsewhere, give the split its annotation file and its folder in "dataset.files".',
    )
  }
  return keys
}
