import { BatchscopeError, toBatchscopeError } from '../../../errors/errors.js'
import type { Size } from '../../../media/raster.js'
import { asBuffer } from '../../../runtime/memory.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { openBytes } from '../../../storage/storage.js'
import { stringAt } from '../../string-table.js'
import { malformedError, quoted } from '../faults.js'
import { FARTHEST_CORNER, unpackCounts, type Outline } from '../masks.js'
import { numberOf } from '../objects.js'
import type { AnnotatedState, CocoDetails, DetailReader, Entries } from '../state.js'
import { idOf, isMembers, nameOfEntry, parseEntry, type Members } from './entry.js'

type Refuse = (problem: string) => BatchscopeError

function polygonsOf(given: unknown[], refuse: Refuse): Outline {
  const lists = given.length === 0 || Array.isArray(given[0]) ? given : [given]
  const polygons = lists.map((list) => {
    const polygon = Array.isArray(list) ? list.map(numberOf) : [NaN]
    if (polygon.length % 2 === 0 && polygon.every((value) => Math.abs(value) <= FARTHEST_CORNER)) return polygon
    throw refuse(`has a polygon that is not pairs of pixel positions: ${quoted(list)}`)
  })
  return { polygons }
}

function outlineOf(segmentation: unknown, { width, height }: Size, refuse: Refuse): Outline {
  if (Array.isArray(segmentation ?? [])) return polygonsOf((segmentation ?? []) as unknown[], refuse)
  const { counts: given, size } = isMembers(segmentation) ? segmentation : ({} as Members)
  const counts = typeof given === 'string' ? unpackCounts(given) : Array.isArray(given) && given.map(numberOf)
  if (!counts || !Array.isArray(size)) throw refuse(`has neither polygons nor RLE: ${quoted(segmentation)}`)
  if (numberOf(size[0]) !== height || numberOf(size[1]) !== width) {
    const { message, details } = refuse(`has a mask of ${size[1]}×${size[0]}, and its image is ${width}×${height}`)
    throw new BatchscopeError('SHAPE_INVALID', message, details)
  }
  const covered = counts.reduce((sum, count) => sum + (Number.isInteger(count) && count >= 0 ? count : NaN), 0)
  if (covered === width * height) return { counts }
  throw refuse(`has RLE counts that do not add up to its ${width}×${height} pixels`)
}

export function cocoDetails({ root, keys }: AnnotatedState, details: CocoDetails): DetailReader {
  const sources = new Map<string, ByteSource>()
  const refuser =
    ({ file }: Entries, index: number, members: Members): Refuse =>
    (problem) =>
      malformedError(root, {
        file: file.key,
        image: stringAt(keys, index),
        cause: `${nameOfEntry(members)} ${problem}`,
      })

  async function annotationsOf(entries: Entries, index: number): Promise<Members[]> {
    const { file, starts, offsets, lengths, images } = entries
    const image = images ? images[index] : index
    const source = sources.get(file.key) ?? sources.set(file.key, openBytes(file)).get(file.key)!
    const found: Members[] = []
    for (let at = starts[image]; image >= 0 && at < starts[image + 1]; at++) {
      const text = asBuffer(await source.read(offsets[at], lengths[at])).toString()
      try {
        found.push(parseEntry(text) as Members)
      } catch (error) {
        const id = Number(/"id"\s*:\s*(\d+)/.exec(text)?.[1]) || undefined
        throw refuser(entries, index, { id })(`has ${toBatchscopeError(error).message}`)
      }
    }
    return found
  }

  /** The annotation that holds each object's keypoints. In a file of their own they are found by id. */
  async function withKeypoints(entries: Entries, index: number): Promise<Members[]> {
    const posed = await annotationsOf(entries, index)
    if (!entries.images) return posed
    const objects = await annotationsOf(details.objects!, index)
    const twins = objects.map(({ id }) => posed.find((other) => id !== undefined && idOf(other.id) === idOf(id)))
    const lost = posed.find((members) => String(objects[twins.indexOf(members)]?.bbox) !== String(members.bbox))
    if (!lost) return twins.map((twin) => twin ?? {})
    const problem = `has no object of the same id and box in ${details.objects!.file.key}, so open the keypoints' file alone`
    throw refuser(entries, index, lost)(problem)
  }

  return {
    async outlines(index, size) {
      const entries = details.objects!
      const objects = await annotationsOf(entries, index)
      return objects.map((members) => outlineOf(members.segmentation, size, refuser(entries, index, members)))
    },
    async keypoints(index) {
      const entries = details.keypoints!
      const { count } = entries
      const values = (await withKeypoints(entries, index)).flatMap((members) => {
        const given = members.keypoints ?? []
        const own = Array.isArray(given) ? given.map(numberOf) : [NaN]
        if (own.length % 3 !== 0 || own.length > 3 * count || own.some(Number.isNaN))
          throw refuser(entries, index, members)(`needs three numbers for each keypoint, and has ${quoted(given)}`)
        return own.concat(Array<number>(3 * count - own.length).fill(0))
      })
      return { values, count }
    },
    async captions(index) {
      const all = await annotationsOf(details.captions!, index)
      return all.flatMap(({ caption }) => (typeof caption === 'string' ? [caption] : []))
    },
    close: () => sources.forEach((source) => source.close()),
  }
}
