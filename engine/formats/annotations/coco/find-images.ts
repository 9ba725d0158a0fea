import path from 'node:path'
import { listOf, plural } from '../../../errors/wording.js'
import { mentionIn } from '../../folder/names.js'
import { folderOf, inside, nameOf, withoutExtension } from '../../folder/tree.js'
import type { IndexContext } from '../../format.js'
import { questionError } from '../../question.js'
import { splitsOfKeys } from '../../splits.js'
import type { CocoFile } from './index-file.js'

const NAMES_TRIED = 64
const NOT_ASCII = /[^\0-~]/

/** The listed images, and which of them an annotation file has named. */
export class Images {
  /** Each folder that holds some, and all above it. */
  readonly folders = new Set([''])
  private readonly places = new Map<string, number>()
  private readonly named: Uint8Array

  constructor(private readonly keys: readonly string[]) {
    this.named = new Uint8Array(keys.length)
    let last = ''
    keys.forEach((key, at) => {
      this.places.set(composed(key), at)
      if (key.lastIndexOf('/') === last.length && key.startsWith(last)) return
      last = folderOf(key)
      for (let folder = last; !this.folders.has(folder); folder = folderOf(folder)) this.folders.add(folder)
    })
  }

  has(key: string): boolean {
    return this.places.has(composed(key))
  }

  /** The key as storage spells it. */
  take(key: string): string | undefined {
    const at = this.places.get(key) ?? this.places.get(composed(key))
    if (at === undefined) return undefined
    this.named[at] = 1
    return this.keys[at]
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

function placesOf({ names, file }: CocoFile, images: Images): Place[] {
  const tried = names.filter((_, at) => at % Math.ceil(names.length / NAMES_TRIED) === 0)
  for (const parts of [undefined, 2, 1]) {
    const scored = [...images.folders].flatMap((folder) => {
      const keys = tried.map((name) => keyAt({ folder, parts }, name)).filter((key) => images.has(key))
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

/** The key of each image that the file names. `files` is each split's annotation file. */
export function findImages(
  split: string,
  file: CocoFile,
  images: Images,
  files: Record<string, string>,
  { root, warn }: IndexContext,
): string[] {
  const { key } = file.file
  const [place = { folder: folderOf(key) }, ...rivals] = placesOf(file, images)
  if (rivals.length > 0) {
    const folders = [place, ...rivals].map(({ folder }) => folder || '.')
    const offers = folders.map((folder) => ({
      title: `The images in ${folder}`,
      dataset: { files: { ...files, [split]: [key, folder] } },
    }))
    const fix = 'Give the split its annotation file and its folder in "dataset.files".'
    throw questionError(root, `the images of ${key} may be those in any of ${listOf(folders)}`, offers, fix)
  }
  const missing: string[] = []
  const keys = file.names.map((name) => {
    const own = keyAt(place, name)
    const found = images.take(own)
    if (found === undefined) missing.push(own)
    return found ?? own
  })
  if (missing.length > 0) {
    warn(
      `${key} names ${plural(missing.length, 'image')} that cannot be found, and will fail to load: ${listOf(missing, 3)}. ` +
        'If they lie elsewhere, give the split its annotation file and its folder in "dataset.files".',
    )
  }
  return keys
}
