import { listOf, plural } from '../../../errors/wording.js'
import { joinLocation } from '../../../storage/location.js'
import { checkCase, resolveClasses } from '../../classes.js'
import { folderOf } from '../../folder/tree.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { questionError } from '../../question.js'
import { splitNamed } from '../../splits.js'
import { packStrings } from '../../string-table.js'
import { describeAnnotated, type AnnotatedSplit } from '../describe.js'
import { straysOf } from '../faults.js'
import { boxesField, classMaskField, flagField, labelsField } from '../fields.js'
import { allFiles, isImage } from '../listing.js'
import { readNotes, type ReadNotes } from '../notes.js'
import { samplesOf } from '../objects.js'
import { pairFiles, stemOf, straysIn } from '../pairing.js'
import { splitImages } from '../split-images.js'
import { isMaskFile, VOC_MASK, XML } from '../recognise.js'
import { parseVoc } from './xml.js'

export { python } from '../python.js'

const LIST = /^(.*?)ImageSets\/(?:(Main|Segmentation)\/)?\w+\.txt$/

/** The lists in ImageSets. `trainval` repeats two others, so it counts only where there is no `train`. */
function ownLists(
  files: readonly string[],
  forMasks: boolean,
  { root }: IndexContext,
): Record<string, string> | undefined {
  const all = files.filter((key) => LIST.test(key) && (splitNamed(stemOf(key)) ?? stemOf(key) === 'trainval'))
  const years = [...new Set(all.map((key) => LIST.exec(key)![1]))]
  if (years.length > 1) {
    const offers = years.map((year) => ({ title: year, dataset: { path: joinLocation(root, year) } }))
    throw questionError(root, `it holds several VOC datasets: ${listOf(years)}`, offers, 'Open one of them.')
  }
  const wanted = all.filter((key) => (LIST.exec(key)![2] === 'Segmentation') === forMasks)
  const lists = new Map((wanted.length > 0 ? wanted : all).map((key) => [splitNamed(stemOf(key)) ?? 'trainval', key]))
  if (lists.has('trainval') && !lists.has('train')) lists.set('train', lists.get('trainval')!).delete('val')
  lists.delete('trainval')
  return lists.size > 0 ? Object.fromEntries(lists) : undefined
}

/** Until all splits are read, a label is a place among its split's own names. */
function readSplit(
  keys: string[],
  notes: Map<string, string>,
  context: IndexContext,
): Promise<ReadNotes & { extra: string[] }> {
  const names = new Map<string, number>()
  const labelOf = (name: string): number => names.get(name) ?? names.set(name, names.size).size - 1
  const parser = { kind: 'voc-1', parse: (text: string) => parseVoc(text, labelOf), extra: () => [...names.keys()] }
  return readNotes(keys, notes, parser, context)
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const { root, options, stated, warn } = context
  const files = await allFiles(context)
  const images = files.filter((key) => isImage(key) && !isMaskFile(key))
  const pairs = pairFiles(
    root,
    images,
    files.filter((key) => XML.test(key)),
  )
  const masks = pairFiles(
    root,
    images,
    files.filter((key) => VOC_MASK.test(key) && isImage(key)),
  )
  // Only some of VOC's images have masks, and lists of their own.
  const alwaysMasked = [...pairs.notes.keys()].every((key) => masks.notes.has(key))
  const forMasks = alwaysMasked ? pairs.notes.size === 0 : Boolean(options.fields?.includes('mask'))
  const lists = options.splitLists ?? (stated ? undefined : ownLists(files, forMasks, context))
  const splits = await splitImages(images, pairs.notes.size > 0 ? pairs : masks, context, lists)
  const read = []
  for (const [split, keys] of splits) read.push({ split, keys, ...(await readSplit(keys, pairs.notes, context)) })
  const found = read.flatMap(({ extra }) => extra)
  checkCase(found, context)
  const { names, labels } = resolveClasses(found, options.classes, warn)
  const used = new Set([...splits.values()].flat())
  const unlisted =
    lists && !options.splitLists && !forMasks ? [...pairs.notes.keys()].filter((key) => !used.has(key)) : []
  if (unlisted.length > 0)
    warn(`Left out ${plural(unlisted.length, 'image')} that no list names: ${listOf(unlisted, 3)}.`)
  const folders = new Set([...pairs.notes.values()].map(folderOf))
  const strays = [...pairs.strays.filter((key) => folders.has(folderOf(key))), ...masks.strays]
  const described = read.map(({ split, keys, objects, faults, extra }): [string, AnnotatedSplit] => {
    objects.labels.forEach((own, at) => (objects.labels[at] = labels.get(extra[own])!))
    const bare = keys.filter((key) => !pairs.notes.has(key))
    const fields = bare.length < keys.length ? [boxesField(), labelsField(names), flagField('difficult')] : []
    if (fields.length > 0 && bare.length > 0)
      warn(
        `Split "${split}" has ${plural(bare.length, 'image')} with no XML file, and so no objects: ${listOf(bare, 3)}.`,
      )
    if (keys.some((key) => masks.notes.has(key)))
      fields.push({ ...classMaskField(), ...(!alwaysMasked && { onRequest: true }) })
    return [
      split,
      {
        ...samplesOf(keys, pairs.notes),
        objects,
        relabelled: labels,
        masks: masks.notes.size > 0 ? packStrings(keys.map((key) => masks.notes.get(key) ?? '')) : undefined,
        fields,
        files: lists ? [lists[split]] : [],
        faults,
        strays: straysOf(straysIn(split, splits.keys(), strays), context),
      },
    ]
  })
  return describeAnnotated(new Map(described), names, context)
}
