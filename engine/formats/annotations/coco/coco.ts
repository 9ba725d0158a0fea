import type { Field } from '../../../dataset/sample.js'
import { listOf, plural } from '../../../errors/wording.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { keysOf } from '../../splits.js'
import { packStrings, unpackStrings } from '../../string-table.js'
import { namesOf, relabel, type Categories } from '../classes.js'
import { describeAnnotated, type AnnotatedSplit } from '../describe.js'
import { boxesField, flagField, keypointsField, labelsField, masksField, type Skeleton } from '../fields.js'
import { allFiles, isImage } from '../listing.js'
import type { Entries } from '../state.js'
import { categoriesOf, sharedCategories, skeletonOf } from './categories.js'
import { chooseFiles } from './choose-files.js'
import { findImages, Images } from './find-images.js'
import { openCocoFile, type CocoFile } from './index-file.js'

export { python } from '../python.js'

interface SplitFiles {
  main: CocoFile
  keypoints?: CocoFile
  captions?: CocoFile
}

/** What all splits share, so that one with few objects has the fields of the others. */
interface Shared {
  categories: Categories
  classes: string[]
  hasBoxes: boolean
  hasOutlines: boolean
  skeleton?: Skeleton
}

function entriesOf(own: CocoFile, main: CocoFile): Entries {
  const { file, objects, offsets, lengths, names } = own
  const entries = { file, starts: objects.starts, offsets, lengths }
  if (own === main) return entries
  const places = new Map(unpackStrings(names).map((name, at) => [name, at]))
  return { ...entries, images: Int32Array.from(unpackStrings(main.names), (name) => places.get(name) ?? -1) }
}

function describeSplit(files: SplitFiles, keys: string[], shared: Shared, context: IndexContext): AnnotatedSplit {
  const { main, keypoints = main, captions = main } = files
  const { file, counts, objects } = main
  const hasObjects = main.hasAnnotations && (counts.boxes > 0 || counts.captions === 0) && shared.hasBoxes
  const skeleton = hasObjects ? shared.skeleton : undefined
  const fields: Field[] = hasObjects ? [boxesField(), labelsField(shared.classes), flagField('iscrowd')] : []
  if (hasObjects && shared.hasOutlines) fields.push(masksField())
  if (skeleton) fields.push(keypointsField(skeleton))
  if (captions.counts.captions > 0)
    fields.push({ name: 'captions', kind: 'json', dtype: null, shape: [], ...(hasObjects && { onRequest: true }) })
  if (shared.hasOutlines && counts.outlines < counts.boxes && context.options.fields?.includes('masks'))
    context.warn(
      `${file.key} has ${plural(counts.boxes - counts.outlines, 'object')} with no outline, and so an empty mask.`,
    )
  if (main.strays.length > 0)
    context.warn(`Left out the annotations of images that ${file.key} does not list: ids ${listOf(main.strays)}.`)
  const categories = new Map([...shared.categories, ...categoriesOf(main)])
  return {
    keys: packStrings(keys),
    objects: hasObjects ? objects : undefined,
    relabelled: hasObjects ? relabel(objects.labels, categories, file.key, context) : undefined,
    details: {
      format: 'coco',
      objects: entriesOf(main, main),
      keypoints: skeleton && { ...entriesOf(keypoints, main), count: skeleton.count },
      captions: captions.counts.captions > 0 ? entriesOf(captions, main) : undefined,
    },
    fields,
    files: [...new Set([main, keypoints, captions])].map((each) => each.file.key),
    faults: main.faults.map(([image, cause]) => ({ file: file.key, image: keys[image], cause })),
    strays: main.strays.map((id) => `${file.key} has annotations with the image_id ${id}, and lists no such image.`),
  }
}

function share(splits: SplitFiles[], context: IndexContext): Shared {
  const mains = splits.map(({ main }) => main)
  const categories = sharedCategories(mains, context)
  const posed = splits.map(({ main, keypoints = main }) => keypoints).sort((a, b) => b.keypoints - a.keypoints)[0]
  return {
    categories,
    classes: namesOf(categories, mains[0].file.path, context.options.classes),
    hasBoxes: mains.some(({ counts }) => counts.boxes > 0) || mains.every(({ counts }) => counts.captions === 0),
    hasOutlines: mains.some(({ counts }) => counts.outlines > 0),
    skeleton: posed.keypoints > 0 ? skeletonOf(posed) : undefined,
  }
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const { stated, origin, warn } = context
  const chosen = chooseFiles(context)
  const opened = new Map<string, SplitFiles>()
  for (const [split, { main, keypoints, captions }] of chosen) {
    opened.set(split, {
      main: await openCocoFile(main, context),
      keypoints: keypoints === undefined ? undefined : await openCocoFile(keypoints, context),
      captions: captions === undefined ? undefined : await openCocoFile(captions, context),
    })
  }
  const shared = share([...opened.values()], context)
  const mains = Object.fromEntries([...chosen].map(([split, { main }]) => [split, main]))
  const splits = new Map<string, AnnotatedSplit>()
  let all: Images | undefined
  for (const [split, files] of opened) {
    const given = keysOf(stated?.get(split) ?? []).filter(isImage)
    const images =
      given.length > 0 ? new Images(given) : (all ??= new Images((await allFiles(context)).filter(isImage)))
    const keys = await findImages(split, files.main, images, mains, context)
    splits.set(split, describeSplit(files, keys, shared, context))
  }
  const unnamed = origin === 'folder' ? all!.unnamed() : []
  if (unnamed.length > 0)
    warn(`Left out ${plural(unnamed.length, 'image')} that no annotation file lists: ${listOf(unnamed, 3)}.`)
  return describeAnnotated(splits, shared.hasBoxes ? shared.classes : [], context)
}
