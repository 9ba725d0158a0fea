import { listOf } from '../../../errors/wording.js'
import { ambiguousError } from '../../../storage/data-errors.js'
import { joinLocation } from '../../../storage/location.js'
import { folderOf, nameOf } from '../../folder/tree.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { questionError } from '../../question.js'
import { namesOf, relabel, withDistinctNames } from '../classes.js'
import { describeAnnotated, type AnnotatedSplit } from '../describe.js'
import { straysOf } from '../faults.js'
import { boxesField, keypointsField, labelsField, masksField } from '../fields.js'
import { allFiles, isImage, linesOf, textOf } from '../listing.js'
import { readNotes } from '../notes.js'
import { samplesOf } from '../objects.js'
import { pairFiles, straysIn } from '../pairing.js'
import { splitImages } from '../split-images.js'
import { CLASS_LIST, isLabelFile, isMaskFile, yoloYamls } from '../recognise.js'
import { readDataYaml, type DataYaml } from './data-file.js'
import { parseLabels } from './lines.js'
import { splitsOfYaml } from './splits.js'

export { python } from '../python.js'

async function chooseYaml(files: readonly string[], { root, keys, origin }: IndexContext): Promise<string | undefined> {
  const yamls = await yoloYamls(root, origin === 'file' ? keys : files)
  const usual = yamls.filter((key) => /^data(set)?\.ya?ml$/i.test(key))
  if (usual.length === 1 || yamls.length <= 1) return usual[0] ?? yamls[0]
  const offers = yamls.map((key) => ({ title: key, dataset: { path: joinLocation(root, key), files: undefined } }))
  throw questionError(root, `several files describe it: ${listOf(yamls)}`, offers, 'Open one of them.')
}

/** Without a `data.yaml`, labelImg and Darknet list the class names in a file of their own. */
async function listedClasses(
  files: readonly string[],
  { root, sidecar }: IndexContext,
): Promise<DataYaml & { key?: string }> {
  const keys = files.filter((key) => CLASS_LIST.test(nameOf(key)))
  const lists = new Set<string>()
  for (const key of keys) lists.add(linesOf((await textOf((await sidecar(key))!)).trim()).join('\n'))
  if (lists.size > 1) throw ambiguousError(root, `${listOf(keys)} list different classes`, 'Keep one list.')
  const names = [...lists].flatMap((list) => (list ? list.split('\n') : []))
  return { key: keys[0], splits: new Map(), categories: withDistinctNames(new Map(names.entries())) }
}

export async function index(context: IndexContext): Promise<IndexedData> {
  const { root, options, stated, sidecar } = context
  const files = await allFiles(context)
  const images = files.filter((key) => isImage(key) && !isMaskFile(key))
  const yamlKey = await chooseYaml(files, context)
  const yaml = yamlKey
    ? { ...(await readDataYaml((await sidecar(yamlKey))!)), key: yamlKey }
    : await listedClasses(files, context)
  const { keypointShape, swaps, categories } = yaml
  const pairs = pairFiles(root, images, files.filter(isLabelFile))
  const { splits, lists } =
    yaml.splits.size > 0 && !stated && !options.splitLists
      ? await splitsOfYaml(yaml.key!, yaml, { images, files }, context)
      : { splits: await splitImages(images, pairs, context), lists: Object.values(options.splitLists ?? {}) }
  const labelFolders = new Set([...pairs.notes.values()].map(folderOf))
  const isStray = (key: string): boolean =>
    !lists.includes(key) && (/(^|\/)labels\//.test(key) || (labelFolders.has(folderOf(key)) && key.includes('/')))
  const strays = pairs.strays.filter(isStray)
  const classes = namesOf(categories, joinLocation(root, yaml.key ?? ''), options.classes)
  const read = []
  for (const [split, keys] of splits) {
    let hasPolygons = false
    const parse = (text: string): ReturnType<typeof parseLabels> => {
      const note = parseLabels(text, keypointShape)
      hasPolygons ||= note.objects.some(({ polygon }) => polygon)
      return note
    }
    const parser = { kind: 'yolo-1', settings: keypointShape, parse, extra: () => hasPolygons }
    read.push({ split, keys, ...(await readNotes(keys, pairs.notes, parser, context)) })
  }
  const fields = [boxesField(), labelsField(classes)]
  if (read.some(({ extra }) => extra)) fields.push(masksField())
  if (keypointShape) fields.push(keypointsField({ count: keypointShape[0], ...(swaps && { swaps }) }))
  const described = read.map(({ split, keys, objects, faults }): [string, AnnotatedSplit] => {
    const isLabelled = keys.some((key) => pairs.notes.has(key))
    if (!isLabelled) context.warn(`Split "${split}" has no label files.`)
    return [
      split,
      {
        ...samplesOf(keys, pairs.notes),
        objects,
        relabelled: relabel(objects.labels, categories, yaml.key ?? '', context),
        details: { format: 'yolo', keypointShape },
        // A test set with no labels is not one in which nothing is to be found.
        fields: isLabelled || split !== 'test' ? fields : [],
        files: yaml.key ? [yaml.key, ...lists] : lists,
        faults,
        strays: straysOf(straysIn(split, splits.keys(), strays), context),
      },
    ]
  })
  return describeAnnotated(new Map(described), classes, context)
}
