import type { Size } from '../../../media/raster.js'
import { joinLocation } from '../../../storage/location.js'
import { readWholeFile } from '../../../storage/storage.js'
import { decodeText } from '../../../storage/text.js'
import { changedError } from '../../../storage/data-errors.js'
import { stringAt } from '../../string-table.js'
import { malformedError, quoted } from '../faults.js'
import { linesOf } from '../listing.js'
import { FARTHEST_CORNER } from '../masks.js'
import { numberOf } from '../objects.js'
import type { AnnotatedState, DetailReader, YoloDetails } from '../state.js'

/** One line of a label file. Places are shares of the image's width and height. */
export interface YoloObject {
  label: number
  box: number[]
  polygon?: number[]
  keypoints: number[]
}

function boundsOf(polygon: number[]): number[] {
  const box = [Infinity, Infinity, -Infinity, -Infinity]
  polygon.forEach((value, at) => {
    box[at % 2] = Math.min(box[at % 2], value)
    box[2 + (at % 2)] = Math.max(box[2 + (at % 2)], value)
  })
  return box
}

function objectOf(line: string, shape: YoloDetails['keypointShape']): YoloObject | string {
  const [label, ...values] = line.split(/\s+/).map(numberOf)
  if (label !== (label | 0)) return 'does not start with a class number'
  if (values.some(Number.isNaN)) return 'holds something other than numbers'
  if (!shape && values.length >= 6 && values.length % 2 === 0)
    return { label, box: boundsOf(values), polygon: values, keypoints: [] }
  if (values.length !== 4 + (shape ? shape[0] * shape[1] : 0)) {
    const wanted = shape
      ? `a box and "kpt_shape" need ${4 + shape[0] * shape[1]}`
      : 'a box needs 4, or a polygon 3 pairs or more'
    return `has ${values.length} numbers after its class, and ${wanted}`
  }
  const [x, y, width, height, ...keypoints] = values
  return { label, box: [x - width / 2, y - height / 2, x + width / 2, y + height / 2], keypoints }
}

export function parseLabels(
  text: string,
  shape?: YoloDetails['keypointShape'],
): { objects: YoloObject[]; fault?: string } {
  const objects: YoloObject[] = []
  for (const [at, line] of linesOf(text).entries()) {
    if (line === '' || line.startsWith('#')) continue
    const object = objectOf(line, shape)
    if (typeof object === 'string') return { objects: [], fault: `line ${at + 1} ${object}: ${quoted(line)}` }
    objects.push(object)
  }
  return { objects }
}

function inPixels(shares: number[], { width, height }: Size): number[] {
  return shares.map((share, at) => share * (at % 2 ? height : width))
}

export function yoloDetails(state: AnnotatedState, { keypointShape }: YoloDetails): DetailReader {
  const { root, keys, notes } = state
  async function objectsOf(index: number): Promise<YoloObject[]> {
    const count = state.objects!.starts[index + 1] - state.objects!.starts[index]
    if (count === 0) return []
    const location = joinLocation(root, stringAt(notes!, index))
    const { objects } = parseLabels(await decodeText(await readWholeFile(location, root)), keypointShape)
    if (objects.length !== count) throw changedError(location, 'changed')
    return objects
  }
  return {
    async outlines(index, size) {
      return (await objectsOf(index)).map(({ polygon }, at) => {
        const corners = polygon && inPixels(polygon, size)
        if (!corners?.some((value) => Math.abs(value) > FARTHEST_CORNER)) return { polygons: corners ? [corners] : [] }
        const cause = `the polygon of object ${at + 1} is not in shares of the image's size`
        throw malformedError(root, { file: stringAt(notes!, index), image: stringAt(keys, index), cause })
      })
    },
    async keypoints(index, sizeOf) {
      const [count, numbers] = keypointShape!
      const values: number[] = []
      const size = await sizeOf()
      for (const { keypoints } of await objectsOf(index)) {
        for (let at = 0; at < keypoints.length; at += numbers) {
          const [x, y, given] = keypoints.slice(at, at + numbers)
          const visibility = given ?? (x < 0 || y < 0 || (x === 0 && y === 0) ? 0 : 2)
          values.push(...(visibility ? inPixels([x, y], size) : [0, 0]), visibility)
        }
      }
      return { values, count }
    },
  }
}
