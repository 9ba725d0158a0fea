import { createHash } from 'node:crypto'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { probeImage, type ImageInfo } from '../../media/image.js'
import { isTransposed, sameSize } from '../../media/annotated.js'
import { shareArrays } from '../../storage/cache/index-cache.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { mediaField } from '../fields.js'
import type { IndexContext, IndexedData } from '../format.js'
import { inSplitOrder } from '../splits.js'
import { stringAt } from '../string-table.js'
import { checkFaults, type Fault } from './faults.js'
import { ANNOTATED_READER, declaredAt } from './reader.js'
import type { AnnotatedState } from './state.js'

/** One split, as an annotation format found it. */
export interface AnnotatedSplit extends Omit<AnnotatedState, 'root' | 'faults'> {
  /** Apart from the image. */
  fields: Field[]
  /** The files that describe the whole split. */
  files: string[]
  faults?: Fault[]
  strays?: string[]
}

const IMAGES_SEEN = 32

async function headerOf(root: string, key: string): Promise<ImageInfo | undefined> {
  try {
    return key ? probeImage(await readWholeFile(joinLocation(root, key), root), 'ignore') : undefined
  } catch (error) {
    rethrowUnlessSampleFault(error)
    return undefined
  }
}

/** Whether the annotations were drawn on upright images. Where EXIF turns a photo on its side, their sizes tell. */
async function drawnUpright(states: AnnotatedState[], { root, options, warn }: IndexContext): Promise<boolean> {
  if (states.some(({ details }) => details?.format === 'yolo')) return true
  let lead = 0
  const resized: string[] = []
  for (const state of states) {
    const length = state.keys.offsets.length - 1
    for (let index = 0; index < length; index += Math.ceil(length / IMAGES_SEEN)) {
      const key = stringAt(state.keys, index)
      const drawnOn = declaredAt(state, index) ?? (state.masks && (await headerOf(root, stringAt(state.masks, index))))
      const image = drawnOn && (await headerOf(root, key))
      if (!image) continue
      if (isTransposed(image, drawnOn)) lead++
      else if (!sameSize(image, drawnOn)) resized.push(key)
      else if (image.orientation > 4 && image.width !== image.height && !image.turned) lead--
    }
  }
  if (resized.length > 0 && !options.declaredSize)
    warn(`Some images differ in size from their annotations, such as ${listOf(resized, 3)}. Health lists them all.`)
  return lead > 0
}

function fingerprintOf({ keys, objects }: AnnotatedState): string {
  const hash = createHash('sha256').update(keys.offsets).update(keys.bytes)
  if (objects) hash.update(objects.starts).update(objects.labels).update(objects.boxes)
  return hash.digest('hex').slice(0, 16)
}

export async function describeAnnotated(
  found: Map<string, AnnotatedSplit>,
  classes: string[],
  context: IndexContext,
): Promise<IndexedData> {
  checkFaults(
    [...found.values()].flatMap(({ faults }) => faults ?? []),
    context,
  )
  const { root, options } = context
  const { declaredSize } = options
  const splits = inSplitOrder(found).map(([split, { fields, files, strays, faults = [], ...rest }]) => {
    const byImage = new Map(faults.toReversed().map((fault) => [fault.image, fault]))
    const state: AnnotatedState = { ...rest, objects: shareArrays(rest.objects), root, declaredSize, faults: byImage }
    return { split, fields, files, strays, state }
  })
  const upright = await drawnUpright(
    splits.map(({ state }) => state),
    context,
  )
  const described = splits.map(({ split, state, fields, strays }): [string, DatasetDescription] => [
    split,
    {
      reader: ANNOTATED_READER,
      state,
      length: state.keys.offsets.length - 1,
      fields: [mediaField('image', 'image', upright ? { upright } : {}), ...fields],
      fingerprint: fingerprintOf(state),
      ...(strays?.length && { strays }),
    },
  ])
  const files = Object.fromEntries(splits.map((each) => [each.split, each.files]))
  return { splits: Object.fromEntries(described), files, classes }
}
