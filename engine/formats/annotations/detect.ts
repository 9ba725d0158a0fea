import path from 'node:path'
import type { DatasetConfig } from '../../dataset/options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { joinLocation, parentOf } from '../../storage/location.js'
import { findFile, isFolderAt } from '../../storage/storage.js'
import { formatClaiming, METADATA } from '../claims.js'
import { MASK_FOLDER } from '../folder/names.js'
import type { Format, SplitListing } from '../format.js'
import { questionError } from '../question.js'
import { FORMATS } from '../registry.js'
import { isImage } from './listing.js'
import { cocoFiles, maskFiles, vocFiles, yoloFiles, yoloYamls } from './recognise.js'

const RECOGNISERS = { coco: cocoFiles, voc: vocFiles, yolo: yoloFiles }
const MASKS = 'segmentation-folder'

interface Found {
  format: Format
  keys: string[]
}

function formatNamed(name: string): Format {
  return FORMATS.find((format) => format.name === name)!
}

/** An annotation file, or COCO's folder of them, that is opened by its own path belongs to a dataset whose images lie around it. */
export async function fromDatasetRoot(listing: SplitListing): Promise<SplitListing> {
  const { root, keys, origin } = listing
  const at = (folder: string): SplitListing => {
    const moved = keys.map((key) => path.relative(folder, joinLocation(root, key)).replaceAll(path.sep, '/'))
    return { ...listing, root: folder, keys: moved, origin: origin === 'folder' ? 'pattern' : origin, folders: [] }
  }
  const isApart = /^annotations?\b/i.test(path.basename(root)) && !listing.stated && !keys.some(isImage)
  if (isApart && (await cocoFiles(root, keys)).length > 0) return at(parentOf(root))
  if (origin !== 'file' || (await yoloYamls(root, keys)).length === 0) return listing
  const { readDataYaml } = await import('./yolo/data-file.js')
  const yaml = await readDataYaml((await findFile(joinLocation(root, keys[0])))!)
  const folder = yaml.path && (path.isAbsolute(yaml.path) ? path.resolve(yaml.path) : joinLocation(root, yaml.path))
  const isAround = !folder || folder.startsWith(root) || !(await isFolderAt(folder))
  return isAround ? listing : at(folder)
}

async function chosen(format: Format, { root, keys, origin, stated }: SplitListing): Promise<Found> {
  if (format.name !== 'coco') return { format, keys: keys.some(isImage) ? keys.filter(isImage) : keys }
  const named = stated ? [...stated.values()].flat() : [{ origin, keys }]
  const json = named.flatMap((part) => (part.origin === 'file' ? part.keys.filter((key) => !isImage(key)) : []))
  const own = [...new Set([...json, ...(await cocoFiles(root, keys))])]
  if (own.length > 0) return { format, keys: own }
  const message = `${root} holds no COCO annotation file.\nChoose another format, or name the file in "dataset.files".`
  throw new BatchscopeError('DATASET_EMPTY', message, { path: root })
}

/** The annotation format that the config names or the files show. COCO claims its JSON files, and the others the images. */
export async function detectAnnotated(listing: SplitListing, options: DatasetConfig): Promise<Found | undefined> {
  const { root, keys, stated } = listing
  const named = FORMATS.find(({ name }) => name === options.format)
  if (options.format !== undefined) return named?.annotated && keys.length > 0 ? chosen(named, listing) : undefined
  if (options.labels ?? options.media ?? options.multiLabel) return undefined
  if (!keys.some(isImage) && keys.some(formatClaiming)) return undefined
  if (keys.some((key) => METADATA.test(key))) return undefined
  const classes = Array.isArray(options.classes) ? options.classes : Object.keys(options.classes ?? {})
  // Listing the folders as classes says that they are.
  if (classes.some((name) => MASK_FOLDER.test(name) && keys.some((key) => key.includes(`${name}/`)))) return undefined
  const found: Found[] = []
  for (const [name, recognise] of Object.entries(RECOGNISERS)) {
    const own = await recognise(root, keys)
    if (own.length > 0) found.push({ format: formatNamed(name), keys: own })
  }
  if (found.length > 1) {
    const offers = found.map((each) => ({
      title: `${each.format.name} (${listOf(each.keys, 2)})`,
      dataset: { format: each.format.name },
    }))
    const cause = `it has annotations of several formats: ${offers.map(({ title }) => title).join(', ')}`
    throw questionError(root, cause, offers, 'To choose, set "dataset.format" or --format.')
  }
  if (found.length === 0) return maskFiles(root, keys).length > 0 ? chosen(formatNamed(MASKS), listing) : undefined
  return stated || found[0].format.name !== 'coco' ? chosen(found[0].format, listing) : found[0]
}
