import type { SampleReader } from '../../dataset/description.js'
import { Encoded, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { sizeToScaleTo } from '../../media/annotated.js'
import { probeImage } from '../../media/image.js'
import type { Size } from '../../media/raster.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { Tensor } from '../../tensor/tensor.js'
import { stringAt } from '../string-table.js'
import { cocoDetails } from './coco/details.js'
import { malformedError } from './faults.js'
import { drawMasks, scaledOutline } from './masks.js'
import type { AnnotatedState } from './state.js'
import { yoloDetails } from './yolo/lines.js'

export const ANNOTATED_READER = import.meta.url

export function declaredAt({ objects, declaredSize }: AnnotatedState, index: number): Size | undefined {
  const [width, height] = objects?.sizes.subarray(2 * index, 2 * index + 2) ?? []
  return width && declaredSize !== 'ignore' ? { width, height } : undefined
}

export function createReader(state: AnnotatedState): SampleReader {
  const { root, keys, objects, masks, faults } = state
  const details =
    state.details?.format === 'coco'
      ? cocoDetails(state, state.details)
      : state.details && yoloDetails(state, state.details)
  const inShares = state.details?.format === 'yolo'
  const key = (index: number): string => stringAt(keys, index)
  const readFile = (name: string): Promise<Uint8Array> => readWholeFile(joinLocation(root, name), root)

  async function readMask(index: number): Promise<Encoded> {
    const name = stringAt(masks!, index)
    if (name) return new Encoded('image', await readFile(name))
    throw new BatchscopeError('VALUE_MISSING', `${key(index)} has no mask.\nAdd one of the same name, or exclude it.`)
  }

  async function read(index: number, fields: readonly string[]): Promise<Record<string, RawValue>> {
    const [from, to] = objects?.starts.subarray(index, index + 2) ?? [0, 0]
    const declared = declaredAt(state, index)
    let file: Uint8Array | undefined
    const image = async (): Promise<Uint8Array> => (file ??= await readFile(key(index)))
    const resized = declared && state.declaredSize === 'scale' ? sizeToScaleTo(await image(), declared) : undefined
    const drawnOn = resized ?? declared
    const size = async (): Promise<Size> => drawnOn ?? probeImage(await image(), inShares ? 'apply' : 'ignore')
    const factors = resized ? [resized.width / declared!.width, resized.height / declared!.height] : [1, 1]
    const scaled = (value: number, axis: number): number => value * (factors.at(axis) ?? 1)

    async function boxes(): Promise<Tensor> {
      const own = objects!.boxes.subarray(4 * from, 4 * to)
      const whole = inShares && to > from ? await size() : undefined
      const scale = whole ? [whole.width, whole.height] : factors
      return Tensor.wrap(new Float32Array(own.map((side, at) => side * scale[at % 2])), [to - from, 4])
    }

    async function instanceMasks(): Promise<Tensor> {
      const outlines = await details!.outlines(index, await size())
      return drawMasks(resized ? outlines.map((outline) => scaledOutline(outline, scaled)) : outlines, await size())
    }

    async function valueOf(field: string): Promise<RawValue> {
      if (field === 'image') return new Encoded('image', await image(), inShares && to > from ? 'upright' : drawnOn)
      if (field === 'mask') return readMask(index)
      const fault = faults.size > 0 && faults.get(key(index))
      if (fault) throw malformedError(root, fault)
      if (field === 'boxes') return boxes()
      if (field === 'labels') return Tensor.wrap(BigInt64Array.from(objects!.labels.subarray(from, to), BigInt))
      if (field === 'captions') return details!.captions!(index)
      if (field === 'masks') return instanceMasks()
      if (field !== 'keypoints') return new Tensor('bool', [to - from], objects!.flags.slice(from, to))
      const { values, count } = await details!.keypoints(index, size)
      return Tensor.wrap(
        Float32Array.from(values, (value, at) => scaled(value, at % 3)),
        [to - from, count, 3],
      )
    }

    const sample: Record<string, RawValue> = {}
    for (const field of fields) sample[field] = await valueOf(field)
    return sample
  }

  const extents: SampleReader['extents'] = (index, fields) => {
    const names = [fields.includes('image') && key(index), fields.includes('mask') && stringAt(masks!, index)]
    if (inShares && (fields.includes('masks') || fields.includes('keypoints')))
      names.push(stringAt(state.notes!, index))
    return names.flatMap((name) => (name ? { path: joinLocation(root, name) } : []))
  }

  return { read, extents, key, file: (index) => joinLocation(root, key(index)), close: () => details?.close?.() }
}
