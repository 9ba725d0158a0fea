import type { BoxFormat } from '../../dataset/objects.js'
import { isMask, type Field } from '../../dataset/sample.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { invalid } from '../pipeline/invalid.js'
import { flatten, pathOf } from '../pipeline/nesting.js'
import { opFor, type OpConfig } from '../registry.js'
import { columnsOf } from '../text/plan.js'

interface Settings {
  transforms: Record<string, OpConfig[]>
  follow: Record<string, string | null>
  decode: DecodeConfig
}

/** Whether an op works on an image's boxes, and leaves its pixels alone. */
export function isBoxOp(config: OpConfig): boolean {
  const { needsBoxes, geometry } = opFor(config)
  return needsBoxes === true && !geometry
}

/** The image whose ops a field of objects follows. Null for any other field, and for one that `follow` unlinks. */
export function imageOfObjects({ name, objects }: Field, { follow }: Pick<Settings, 'follow'>): string | null {
  if (!objects) return null
  return Object.hasOwn(follow, name) ? follow[name] : objects.of
}

export function boxesOf(image: string, fields: readonly Field[], settings: Settings): Field | undefined {
  return fields.find((field) => field.objects?.holds === 'boxes' && imageOfObjects(field, settings) === image)
}

/** Each field's ops. Box ops that are listed for objects go to the end of their image's, since they concern all its fields. */
export function opsByField(fields: readonly Field[], settings: Settings): Map<string, OpConfig[]> {
  const transforms = new Map(
    Object.entries(settings.transforms)
      .filter(([, ops]) => ops.length > 0)
      .map(([name, ops]) => [name, flatten(ops, name)]),
  )
  for (const field of fields) {
    const [image, ops] = [imageOfObjects(field, settings), transforms.get(field.name)]
    if (image === null || !ops?.some(isBoxOp)) continue
    const [late, first] = [ops.findLastIndex(isBoxOp), ops.findIndex((config) => opFor(config).takes !== 'image')]
    if (first >= 0 && first < late) {
      const problem = `is ${ops[late].op}, which needs the boxes as they are before ${ops[first].op}.\nPut it first.`
      throw invalid(pathOf(field.name, ops, late), problem)
    }
    transforms.set(image, [...(transforms.get(image) ?? []), ...ops.filter(isBoxOp)])
  }
  return transforms
}

/** The loaded fields, and those that must be read for their sake: the image that moves them, boxes that steer its ops, and the columns of a text. */
export function withCompanions(loaded: readonly Field[], all: readonly Field[], settings: Settings): Field[] {
  const transforms = opsByField(loaded, settings)
  const leads = (image: Field, field: Field): boolean =>
    imageOfObjects(field, settings) === image.name ||
    (isMask(field, settings.decode) && !isMask(image, settings.decode))
  const images = all.filter(
    (image) => image.kind === 'image' && transforms.has(image.name) && loaded.some((field) => leads(image, field)),
  )
  const steered = [...transforms].filter(([, ops]) => ops.some((config) => opFor(config).needsBoxes))
  const boxes = steered.flatMap(([image]) => boxesOf(image, [...loaded, ...all], settings) ?? [])
  const columns = [...transforms].flatMap(([name, ops]) => columnsOf(name, ops, all))
  return [...new Set([...loaded, ...images, ...boxes, ...columns])]
}

/** A field of boxes in the format that its image's ops ask for. */
export function inFormatOf(field: Field, ops: readonly OpConfig[]): Field {
  const last = ops.findLast((config) => config.op === 'convertBoundingBoxFormat')
  if (field.objects?.holds !== 'boxes' || !last) return field
  return { ...field, objects: { ...field.objects, format: last.format.toLowerCase() as BoxFormat } }
}

/** Box ops run as soon as the geometry before them has, so that they split no chain that the kernel or the GPU renders. */
export function withBoxOpsEarly<Planned extends { config: OpConfig; input: Field }>(ops: Planned[]): Planned[] {
  return ops.reduce<Planned[]>((ordered, planned) => {
    if (!isBoxOp(planned.config)) return [...ordered, planned]
    const at = ordered.findLastIndex(({ config }) => opFor(config).geometry ?? isBoxOp(config)) + 1
    return ordered.toSpliced(at, 0, { ...planned, input: (ordered.at(at) ?? planned).input })
  }, [])
}
