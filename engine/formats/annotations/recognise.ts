import { MASK_FOLDER, mentionIn } from '../folder/names.js'
import { folderOf, nameOf } from '../folder/tree.js'
import { endsOf, isImage } from './listing.js'
import { MASK_ENDING, pairFiles, stemOf } from './pairing.js'

/* How each annotation format shows in a listing. Each gives the files that show it, or none. */

export const XML = /\.xml$/i
export const VOC_MASK = /(^|\/)SegmentationClass\//
export const CLASS_LIST = /^(classes\.txt|.*\.names|_darknet\.labels)$/i
/** More JSON files than this are one for each sample, and only those named as annotations are looked into. */
const MOST_OPENED = 64
const FILES_SEEN = 16
const COCO_IMAGES = /"images"\s*:\s*\[\s*\{[^]{0,2000}?"(file_name|coco_url)"/
const COCO_ANNOTATIONS = /"annotations"\s*:\s*\[\s*\{[^]*?"(bbox|segmentation|caption)"/
const YOLO_LINE = /^\s*\d+(\.0*)?([ \t]+-?[\d.]+(e-?\d+)?){4,}\s*$/im

async function having(root: string, keys: readonly string[], test: (ends: string) => boolean): Promise<string[]> {
  const found: string[] = []
  for (const key of keys) if (test(await endsOf(root, key))) found.push(key)
  return found
}

function isCoco(ends: string): boolean {
  const isOneObject = /^\s*\{/.test(ends) && !/\}[ \t]*\r?\n\{/.test(ends)
  return isOneObject && (COCO_IMAGES.test(ends) || (COCO_ANNOTATIONS.test(ends) && ends.includes('"image_id"')))
}

export async function cocoFiles(root: string, keys: readonly string[]): Promise<string[]> {
  const json = keys.filter((key) => /\.json$/i.test(key))
  const named = json.filter((key) => /annotations|coco|instances_|captions_|keypoints_/i.test(nameOf(key)))
  const tried = json.length > MOST_OPENED ? named.slice(0, MOST_OPENED) : json
  const found = await having(root, tried, isCoco)
  // A split's file that is damaged or empty must not drop out beside the others.
  const pattern = (key: string): string => key.replace(/train|valid|val|test/gi, '')
  return tried.filter((key) => found.some((other) => pattern(other) === pattern(key)))
}

export function yoloYamls(root: string, keys: readonly string[]): Promise<string[]> {
  const yamls = keys.filter((key) => /\.ya?ml$/i.test(key)).slice(0, MOST_OPENED)
  const has = (ends: string, names: string): boolean => new RegExp(`(^|[{,])\\s*"?(${names})"?\\s*:`, 'm').test(ends)
  return having(
    root,
    yamls,
    (ends) => has(ends, 'names|nc') && !has(ends, 'backbone') && has(ends, 'train|val|test|names'),
  )
}

export function isLabelFile(key: string): boolean {
  return /\.txt$/i.test(key) && !CLASS_LIST.test(nameOf(key))
}

function inMaskFolder(key: string): boolean {
  return folderOf(key)
    .split('/')
    .some(
      (name) =>
        MASK_FOLDER.test(name.replace(/^ann(s|_dir)?$/, 'annotations')) ||
        MASK_FOLDER.test(mentionIn(name)?.rest ?? ''),
    )
}

/** For the formats of boxes, whose images may well lie in a folder named `labels` or `with_mask`. */
export function isMaskFile(key: string): boolean {
  return /(^|\/)(masks|Segmentation(Class|Object)\w*|trimaps)\//.test(key)
}

/** Masks are known by their folders or, where no folder is theirs, by the endings of their names. */
export function sortMasks(keys: readonly string[]): Record<'images' | 'masks', string[]> {
  const all = keys.filter(isImage)
  const folders = new Set([...new Set(all.map(folderOf))].filter((folder) => inMaskFolder(`${folder}/`)))
  const byFolder = folders.size > 0 && all.some((key) => !folders.has(folderOf(key)))
  const isMask = (key: string): boolean => (byFolder ? folders.has(folderOf(key)) : MASK_ENDING.test(stemOf(key)))
  return { images: all.filter((key) => !isMask(key)), masks: all.filter(isMask) }
}

/** The files that are named after an image, if most are, and some of them pass `test`. */
async function notesOf(
  root: string,
  keys: readonly string[],
  files: string[],
  test: (ends: string) => boolean,
): Promise<string[]> {
  const stems = new Set(files.length > 0 ? keys.filter(isImage).map(stemOf) : [])
  const named = files.filter((key) => stems.has(stemOf(key)))
  const seen = named.filter((_, at) => at % Math.ceil(named.length / FILES_SEEN) === 0)
  // A few annotated images do not make a set of classes one of objects.
  return named.length >= stems.size / 10 && (await having(root, seen, test)).length > 0 ? named : []
}

export async function vocFiles(root: string, keys: readonly string[]): Promise<string[]> {
  const xml = keys.filter((key) => XML.test(key))
  const notes = await notesOf(root, keys, xml, (ends) => /<annotation[\s>][^]*<(object|size|filename)[\s>]/.test(ends))
  if (notes.length > 0 || !keys.some((key) => key.includes('JPEGImages/'))) return notes
  return keys.filter((key) => VOC_MASK.test(key) || (XML.test(key) && key.includes('Annotations/')))
}

export async function yoloFiles(root: string, keys: readonly string[]): Promise<string[]> {
  const labels = keys.filter(isLabelFile)
  const described = keys.length === 1 || labels.some((key) => /(^|\/)labels\//.test(key))
  const yamls = described ? await yoloYamls(root, keys) : []
  return yamls.length > 0 ? yamls : notesOf(root, keys, labels, (ends) => YOLO_LINE.test(ends))
}

/** Where several folders each have their images and masks, they may be classes, which is for the user to say. */
export function maskFiles(root: string, keys: readonly string[]): string[] {
  const folders = [...new Set(keys.map(folderOf))].filter((folder) => inMaskFolder(`${folder}/`))
  if (folders.length === 0) return []
  const above = (folder: string): string => {
    const names = folder.split('/')
    const own = names.findIndex((name) => inMaskFolder(`${name}/`))
    return names
      .slice(0, own)
      .filter((name) => !mentionIn(name))
      .join('/')
  }
  const { images, masks } = sortMasks(keys)
  const { strays } = pairFiles(root, images, masks, true)
  const areOne = new Set(masks.filter(inMaskFolder).map(folderOf).map(above)).size === 1
  return areOne && strays.length <= masks.length / 2 ? masks : []
}
