import path from 'node:path'
import type { Field } from '../../dataset/sample.js'
import { asBuffer } from '../../runtime/memory.js'
import type { IndexContext } from '../format.js'
import { LIMITS } from '../../storage/limits.js'
import { withBytes } from '../../storage/storage.js'
import { settingFor } from '../table/plan.js'

/** What the `datasets` library says of one column. */
export interface Feature {
  declared?: 'label' | 'image' | 'audio'
  classNames?: string[]
  /** How `datasets` decodes it: it turns images upright, and resamples audio to any rate that is given. */
  decoding?: Pick<Field, 'upright' | 'sampleRate'>
  innerClasses?: Field['innerClasses']
  /** For Array2D to Array5D. */
  shape?: (number | null)[]
}

/** A list is written as `[inner]`, or as a feature with the inner one in `feature`. */
function withoutLists(description: unknown): object {
  const inner: unknown = Array.isArray(description)
    ? description[0]
    : (Object(description) as { feature?: unknown }).feature
  return inner ? withoutLists(inner) : (Object(description) as object)
}

function innerClassesOf(description: unknown): Feature {
  const inner = withoutLists(description)
  const members = ('_type' in inner ? [['', inner]] : Object.entries(inner)) as [string, unknown][]
  const named = members.flatMap(([member, own]) => {
    const { _type: type, names } = withoutLists(own) as Record<string, unknown>
    return type === 'ClassLabel' && Array.isArray(names) ? [[member, names.map(String)] as const] : []
  })
  return named.length > 0 ? { innerClasses: Object.fromEntries(named) } : {}
}

function featureOf(description: unknown): Feature {
  const {
    _type: type,
    names,
    num_classes: count,
    shape,
    sampling_rate: rate,
  } = Object(description) as Record<string, unknown>
  if (type === 'Image') return { declared: 'image', decoding: { upright: true } }
  if (type === 'Audio')
    return { declared: 'audio', decoding: typeof rate === 'number' && rate > 0 ? { sampleRate: rate } : {} }
  if (type === 'ClassLabel') {
    const counted = typeof count === 'number' && count <= LIMITS.label ? count : 0
    const classNames = Array.isArray(names)
      ? names.map(String)
      : Array.from({ length: counted }, (_, label) => `${label}`)
    return { declared: 'label', classNames: classNames.length > 0 ? classNames : undefined }
  }
  if (!/^Array\dD$/.test(String(type)) || !Array.isArray(shape)) return innerClassesOf(description)
  return { shape: shape.map((size) => (Number.isSafeInteger(size) && size >= 0 ? (size as number) : null)) }
}

async function savedInfo(key: string, { sidecar }: IndexContext): Promise<string | undefined> {
  const file = await sidecar(path.posix.join(path.posix.dirname(key), 'dataset_info.json'))
  if (!file || file.size > LIMITS.headerBytes) return undefined
  return withBytes(file, async (source) => `{"info":${asBuffer(await source.read(0, source.size)).toString()}}`)
}

/** Looks features up by column, in the file's own metadata or else in the `dataset_info.json` beside it. */
export async function featuresOf(
  key: string,
  embedded: string | undefined,
  context: IndexContext,
): Promise<(column: string) => Feature> {
  const text = embedded ?? (await savedInfo(key, context)) ?? '{}'
  try {
    const features = (JSON.parse(text) as { info?: { features?: Record<string, unknown> } }).info?.features
    return (column) => featureOf(settingFor(features, column))
  } catch {
    context.warn(`The Hugging Face metadata of ${key} is damaged, so class names and media columns may not be known.`)
    return () => ({})
  }
}
