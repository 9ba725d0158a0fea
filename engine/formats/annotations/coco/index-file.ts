import { toBatchscopeError } from '../../../errors/errors.js'
import { cachedIndex } from '../../../storage/cache/index-cache.js'
import { corruptError } from '../../../storage/data-errors.js'
import { compareCodePoints } from '../../../storage/listing/order.js'
import { withBytes } from '../../../storage/storage.js'
import type { IndexContext } from '../../format.js'
import { openText, type TextFile } from '../../text/text-file.js'
import { NO_LABEL } from '../classes.js'
import { quoted } from '../faults.js'
import { packStrings, type StringTable } from '../../string-table.js'
import { declaredSize, numberOf, type ObjectTable } from '../objects.js'
import type { Entries } from '../state.js'
import { idOf, isMembers, nameOfEntry, parseEntry, type Id, type Members } from './entry.js'
import { Rows } from './rows.js'
import { scanEntries, type Entry } from './scan.js'

/** One annotation file, with its images in the order of their names. */
export interface CocoIndex extends Pick<Entries, 'offsets' | 'lengths'> {
  names: StringTable
  objects: ObjectTable
  categories: Members[]
  /** How many annotations have each. */
  counts: Record<'boxes' | 'outlines' | 'captions', number>
  /** The most that an annotation has. */
  keypoints: number
  hasAnnotations: boolean
  faults: [image: number, cause: string][]
  strays: string[]
}

export type CocoFile = CocoIndex & { file: TextFile }

const MEND = 'Mend the entry, or export the file again.'
const OUTLINE_KEY = /"segmentation"\s*:\s*$/
const SHORTEST_OUTLINE = 12

/** Polygons are most of a file and slow to parse, so they are read only with the masks. */
function withoutOutline({ bytes, bulk: [start, end] }: Entry): string {
  const before = bytes.toString('utf8', 0, start)
  const isOutline = end - start > SHORTEST_OUTLINE && bytes.length > 256 && OUTLINE_KEY.test(before)
  return isOutline ? `${before}[0]${bytes.toString('utf8', end)}` : bytes.toString()
}

function problemOf({ bbox, category_id: category, iscrowd, segments_info: segments }: Members): string | undefined {
  if (segments) return 'is panoptic, and only files of instances, keypoints and captions are read'
  if (!Array.isArray(bbox) || bbox.length !== 4 || bbox.some((value) => Number.isNaN(numberOf(value))))
    return `needs a "bbox" of four numbers, and it is ${quoted(bbox)}`
  if (numberOf(category) !== (numberOf(category) | 0))
    return `needs a whole number as its "category_id", and it is ${quoted(category)}`
  return [0, 1].includes(Number(iscrowd ?? 0))
    ? undefined
    : `needs 0 or 1 as its "iscrowd", and it is ${quoted(iscrowd)}`
}

class Builder {
  readonly categories: Members[] = []
  readonly counts = { boxes: 0, outlines: 0, captions: 0 }
  keypoints = 0
  /** An image's id gets its slot at first sight, since annotations may come before their images. */
  private readonly slots = new Map<Id, number>()
  private readonly images = new Map<number, { slot: number; name: string; size?: [number, number] }>()
  private readonly faults: CocoIndex['faults'] = []
  /** For each slot, the number of an entry that is only a caption. */
  private readonly boxless = new Map<number, number>()
  private readonly rows = new Rows()

  constructor(private readonly file: string) {}

  add(entry: Entry): void {
    const { section } = entry
    if (section !== 'annotations' && section !== 'images' && section !== 'categories') return
    let members: unknown
    try {
      members = parseEntry(section === 'annotations' ? withoutOutline(entry) : entry.bytes.toString())
    } catch (error) {
      const image = /"image_id"\s*:\s*([^,}\s]+)/.exec(entry.bytes.toString())?.[1]
      const owner = image && (this.images.get(this.slots.get(idOf(image)!) ?? -1)?.name ?? image)
      throw this.error(entry, `${owner ? `of image ${owner} ` : ''}has ${toBatchscopeError(error).message}`)
    }
    if (!isMembers(members)) throw this.error(entry, `is ${quoted(members)}, and not an object`)
    if (section === 'annotations') this.addAnnotation(members, entry)
    else if (section === 'images') this.addImage(members, entry)
    else if (Number.isInteger(numberOf(members.id)) && numberOf(members.id) >= 0) this.categories.push(members)
    else throw this.error(entry, `needs a whole number from 0 as its "id", and it is ${quoted(members.id)}`)
  }

  private error({ section, number }: Entry, problem: string): Error {
    return corruptError(this.file, `entry ${number} of "${section}" ${problem}`, MEND)
  }

  private slotOf(id: Id): number {
    return this.slots.get(id) ?? this.slots.set(id, this.slots.size).size - 1
  }

  private addImage({ id, file_name: given, coco_url: url, width, height }: Members, entry: Entry): void {
    // LVIS gives only the address, which ends with the folder and the name.
    const name = given ?? (typeof url === 'string' ? url.split('/').slice(-2).join('/') : undefined)
    if (typeof name !== 'string' || name === '') throw this.error(entry, `(image ${quoted(id)}) has no "file_name"`)
    if (idOf(id) === undefined) throw this.error(entry, `(${name}) has no "id"`)
    const slot = this.slotOf(idOf(id)!)
    const other = this.images.get(slot)
    if (other && other.name !== name)
      throw this.error(entry, `(${name}) has the id ${quoted(id)}, as ${other.name} does`)
    this.images.set(slot, { slot, name, size: declaredSize(width, height) })
  }

  private addAnnotation(members: Members, entry: Entry): void {
    const { bbox, segmentation, keypoints, caption } = members
    const image = idOf(members.image_id)
    if (image === undefined) throw this.error(entry, `(${nameOfEntry(members)}) has no "image_id"`)
    const slot = this.slotOf(image)
    const { number, offset, bytes } = entry
    if (typeof caption === 'string') this.counts.captions++
    const problem = problemOf(members)
    if (problem) {
      if (typeof caption === 'string' && bbox === undefined) this.boxless.set(slot, number)
      else this.faults.push([slot, `${nameOfEntry(members, number)} ${problem}`])
      return this.rows.add([slot, offset, bytes.length, NO_LABEL])
    }
    // In float32 throughout, as torchvision's references convert them.
    const box = (bbox as unknown[]).map((value) => Math.fround(numberOf(value)))
    const [label, crowd] = [numberOf(members.category_id), Number(members.iscrowd ?? 0)]
    this.rows.add([slot, offset, bytes.length, label, crowd, box[0], box[1], box[0] + box[2], box[1] + box[3]])
    this.counts.boxes++
    if (Array.isArray(segmentation) ? segmentation.length > 0 : segmentation) this.counts.outlines++
    if (Array.isArray(keypoints)) this.keypoints = Math.max(this.keypoints, Math.ceil(keypoints.length / 3))
  }

  finish(hasAnnotations: boolean): CocoIndex {
    const images = [...this.images.values()].sort((a, b) => compareCodePoints(a.name, b.name))
    const places = new Int32Array(this.slots.size).fill(-1)
    const sizes = new Uint32Array(2 * images.length)
    images.forEach(({ slot, size }, at) => {
      places[slot] = at
      if (size) sizes.set(size, 2 * at)
    })
    const { offsets, lengths, ...objects } = this.rows.group(places, images.length)
    const { categories, counts, keypoints } = this
    for (const [slot, number] of counts.boxes > 0 ? this.boxless : [])
      this.faults.push([slot, `${nameOfEntry({}, number)} has no "bbox", and others have one`])
    return {
      names: packStrings(images.map(({ name }) => name)),
      objects: { ...objects, sizes },
      offsets,
      lengths,
      categories,
      counts,
      keypoints,
      hasAnnotations,
      faults: this.faults.flatMap(([slot, cause]) => (places[slot] < 0 ? [] : [[places[slot], cause]])),
      strays: [...this.slots].flatMap(([id, slot]) => (places[slot] < 0 ? [String(id)] : [])),
    }
  }
}

export async function openCocoFile(key: string, context: IndexContext): Promise<CocoFile> {
  await context.sidecar(key)
  const file = await openText(context.file(key), context)
  const index = await cachedIndex({ kind: 'coco-2', files: [file], options: file.encoding }, async () => {
    const builder = new Builder(file.path)
    const sections = await withBytes(file, (source) =>
      scanEntries(source, file.start, (entry) => {
        builder.add(entry)
        if (entry.number % 4096 === 0) context.report({ label: `Reading ${key}`, done: entry.offset, total: file.size })
      }),
    )
    if (!sections.includes('images'))
      throw corruptError(file.path, 'it has no list of "images"', 'Export it again as COCO.')
    return builder.finish(sections.includes('annotations'))
  })
  return { ...index, file }
}
