import { ambiguousError } from '../../storage/data-errors.js'
import { sortByCodePoint } from '../../storage/listing/order.js'
import { mentionIn } from '../folder/names.js'
import { folderOf, nameOf, withoutExtension } from '../folder/tree.js'
import { appendTo } from '../splits.js'

/* VOC, YOLO and segmentation folders have a file for each image, in a folder that mirrors the images'. */

/** Words that say what kind of file a folder holds. */
const KIND =
  /(?<![a-z])(jpegimages|images?|imgs?|labels?|annotations?|anns?|xmls?|masks?|segmentation(class(aug)?|s)?|trimaps?|gt|ground_?truth|dir)(?![a-z])/g
export const MASK_ENDING = /[-_.](masks?|gt|seg|segmentation|labels?|trimap)$/i

export interface Pairs {
  /** Each image's own file. */
  notes: Map<string, string>
  /** The files of no image. */
  strays: string[]
}

/** Works something out once for each folder. */
export function byFolder<Result>(compute: (folder: string) => Result): (key: string) => Result {
  const known = new Map<string, Result>()
  return (key) => {
    const folder = folderOf(key)
    if (!known.has(folder)) known.set(folder, compute(folder))
    return known.get(folder)!
  }
}

/** What is left of a folder's path without the kinds of file: `images/train` and `train_labels` are both `train`. */
function placeOf(folder: string): string {
  return (
    folder
      .normalize()
      .toLowerCase()
      .replace(KIND, '')
      .match(/[^-_ /]+/g) ?? []
  ).join('/')
}

export function splitOfFolder(folder: string): string | undefined {
  return folder
    .split('/')
    .map((name) => mentionIn(placeOf(name).replaceAll('/', '_')))
    .find((mention) => mention?.plain)?.split
}

export function stemOf(key: string): string {
  return withoutExtension(nameOf(key)).normalize()
}

/** `cat.jpg` goes with `cat.xml`, `cat.jpg.xml`, `cat_mask.png` or CamVid's `cat_L.png`. */
function stemsOfNote(key: string): string[] {
  const stem = stemOf(key)
  return [
    ...new Set([stem, stem.replace(MASK_ENDING, ''), stem.replace(/_L$/, ''), stem.replace(/\.(jpe?g|png)$/i, '')]),
  ]
}

/** Pairs files by their mirrored paths and, unless `strictly`, by a name that only one image has. */
export function pairFiles(root: string, images: readonly string[], files: readonly string[], strictly = false): Pairs {
  const [place, split] = [byFolder(placeOf), byFolder(splitOfFolder)]
  const byStem = new Map<string, string[]>()
  const byPath = new Map<string, string[]>()
  for (const image of images) {
    appendTo(byStem, stemOf(image), image)
    appendTo(byPath, `${place(image)}/${stemOf(image)}`, image)
  }
  const notes = new Map<string, string>()
  const unplaced = files.filter((file) => {
    const own = stemsOfNote(file).map((stem) => byPath.get(`${place(file)}/${stem}`))
    for (const image of own.find(Boolean) ?? []) {
      if (notes.has(image) && !strictly) {
        const fix = 'Keep one, or name the folders to read in "dataset.files".'
        throw ambiguousError(root, `both ${notes.get(image)} and ${file} describe ${image}`, fix)
      }
      notes.set(image, file)
    }
    return !own.some(Boolean)
  })
  const mirrored = new Set([...notes].flat().map(folderOf))
  const strays = unplaced.filter((file) => {
    const [image, rival] = stemsOfNote(file).flatMap((stem) => byStem.get(stem) ?? [])
    if (strictly || !image || rival || notes.has(image) || [file, image].some((key) => mirrored.has(folderOf(key))))
      return true
    if (split(file) && split(image) && split(file) !== split(image)) return true
    notes.set(image, file)
    return false
  })
  return { notes, strays }
}

export function inNameOrder(keys: Iterable<string>): string[] {
  return sortByCodePoint([...new Set(keys)])
}

/** Gives each stray file to the split that its folder names, or else to the first. */
export function straysIn(split: string, splits: Iterable<string>, strays: readonly string[]): string[] {
  const names = [...splits]
  const owner = byFolder((folder) => names.find((name) => name.slice(0, 3) === splitOfFolder(folder)?.slice(0, 3)))
  return strays.filter((file) => (owner(file) ?? names[0]) === split)
}
