import { openReader, type DatasetDescription } from '../dataset/description.js'
import { Encoded, type Field, type RawValue } from '../dataset/sample.js'
import { toBatchscopeError } from '../errors/errors.js'
import { isFixedShape } from '../tensor/shape.js'
import { fetchFilesOf } from '../storage/ahead.js'
import type { AudioInfo } from './audio/file.js'
import { mixedRatesWarning } from './audio/mixed-rates.js'
import { openClip } from './decode.js'
import { probeImage } from './image.js'
import { findMasks, lookOf, mayBeMask, type Evidence } from './masks.js'

/** Odd, so that two kinds of file do not tie. */
const SAMPLES_SEEN = 9
/** How far to look for them past samples that are excluded, or have no such file. */
const MOST_PASSED = 100_000

/** What a few of one field's files show. */
interface Seen extends Evidence {
  clips: Omit<AudioInfo, 'frames'>[]
}

/** Spread over the split, unless it is stored in blocks, of which each is costly to open. */
async function chooseSamples(
  { length, blocks }: DatasetDescription,
  isWanted: (index: number) => boolean | Promise<boolean>,
): Promise<number[]> {
  const step = blocks ? 1 : Math.max(1, length / SAMPLES_SEEN)
  const chosen: number[] = []
  for (let index = 0, passed = 0; index < length && chosen.length < SAMPLES_SEEN && passed < MOST_PASSED;) {
    if (await isWanted(index)) chosen.push(index)
    else passed++
    index = Math.max(index + 1, Math.ceil(chosen.length * step))
  }
  return chosen
}

async function note(value: RawValue, seen: Seen, closely: boolean): Promise<void> {
  if (!(value instanceof Encoded)) return
  if (value.media === 'audio') {
    const { sampleRate, channels } = await openClip(value.bytes)
    return void seen.clips.push({ sampleRate, channels })
  }
  const image = probeImage(value.bytes, 'ignore')
  seen.images.push(image)
  if (closely) seen.looks.push(lookOf(value.bytes, image))
}

async function seeSplit(description: DatasetDescription, excluded: Set<string>): Promise<Map<string, Seen>> {
  const fields = description.fields.filter(({ kind }) => kind === 'image' || kind === 'audio')
  const seen = new Map(fields.map(({ name }): [string, Seen] => [name, { images: [], looks: [], clips: [] }]))
  if (fields.length === 0) return seen
  const reader = await openReader(description)
  const see = async (chosen: number[], some: Field[]): Promise<void> => {
    await fetchFilesOf(
      reader,
      chosen,
      some.map(({ name }) => name),
    )
    for (const index of chosen) {
      for (const field of some) {
        try {
          const sample = await reader.read(index, [field.name])
          await note(sample[field.name], seen.get(field.name)!, mayBeMask(field, fields))
        } catch (error) {
          // A sample that cannot be read says nothing of its field, and is reported by whatever loads it.
          if (toBatchscopeError(error).code === 'MACHINE_FAULT') throw error
        }
      }
    }
  }
  try {
    const isKept = (index: number): boolean => excluded.size === 0 || !excluded.has(reader.key(index))
    const usual = fields.filter(({ onRequest }) => !onRequest)
    await see(await chooseSamples(description, isKept), usual)
    // Most samples may lack a file that is loaded on request.
    for (const field of fields.filter(({ onRequest }) => onRequest)) {
      const hasFile = async (index: number): Promise<boolean> =>
        isKept(index) && (await reader.extents?.(index, [field.name]))?.length !== 0
      await see(await chooseSamples(description, hasFile), [field])
    }
  } finally {
    reader.close?.()
  }
  return seen
}

function commonest(values: number[]): number {
  const countOf = (value: number): number => values.filter((other) => other === value).length
  return values.reduce((best, value) => (countOf(value) > countOf(best) ? value : best))
}

/** The first split that has clips sets the rate for all, since a model trained at one rate is wrong at another. */
function describeAudio(field: Field, bySplit: number[][], warn: (message: string) => void): Field {
  const first = bySplit.find((rates) => rates.length > 0)
  if (!first) return field
  const sampleRate = field.sampleRate ?? commonest(first)
  const all = [...new Set([sampleRate, ...bySplit.flat()])].sort((a, b) => a - b)
  if (all.length > 1) warn(mixedRatesWarning(field.name, all))
  return { ...field, sampleRate }
}

function describeImages(field: Field, { images, looks }: Evidence, mask: Field['mask']): Field {
  const deep = images.filter(({ mode, bitDepth }) => mode === 'grey' && bitDepth === 16).length
  const marked = mask === undefined ? field : { ...field, mask }
  // Arrays have the shape that they declare.
  if (images.length === 0 && isFixedShape(field.shape)) return marked
  const holdsIndices = mask === true && !looks.some(({ coloured }) => coloured)
  // Class numbers of 8 bits widen with no loss.
  if (holdsIndices ? deep > 0 : deep > images.length / 2)
    return { ...marked, dtype: 'uint16', shape: field.shape.with(0, 1) }
  return holdsIndices ? { ...marked, shape: field.shape.with(0, 1) } : marked
}

/** Completes the image and audio fields of a dataset's splits from a few of their files: masks, bit depth and rate. */
export async function describeMedia(
  splits: readonly DatasetDescription[],
  exclude: readonly string[] = [],
  warn: (message: string) => void = () => undefined,
): Promise<void> {
  const excluded = new Set(exclude)
  const seen: Map<string, Seen>[] = []
  for (const split of splits) seen.push(await seeSplit(split, excluded))
  // A field is a mask in every split or in none.
  const everywhere = new Map<string, Evidence>()
  for (const [at, { fields }] of splits.entries()) {
    for (const { name } of fields.filter(({ kind }) => kind === 'image')) {
      const [own, earlier] = [seen[at].get(name)!, everywhere.get(name) ?? { images: [], looks: [] }]
      everywhere.set(name, { images: [...earlier.images, ...own.images], looks: [...earlier.looks, ...own.looks] })
    }
  }
  const masks = findMasks(everywhere)
  splits.forEach((split, at) => {
    const sized = [...seen[at]].filter(([, { images }]) => images.length > 0)
    if (sized.length > 0)
      split.imageSizes = new Map(
        sized.map(([name, { images }]) => [name, images.map(({ height, width }) => [height, width])]),
      )
    const heard = [...seen[at]].filter(([, { clips }]) => clips.length > 0)
    if (heard.length > 0) split.clipForms = new Map(heard.map(([name, { clips }]) => [name, clips]))
    split.fields = split.fields.map((field) => {
      const { name, kind } = field
      const own = seen[at].get(name)
      if (!own) return field
      const rates = seen.map((fields) => fields.get(name)?.clips.map(({ sampleRate }) => sampleRate) ?? [])
      if (kind === 'audio') return describeAudio(field, rates, warn)
      const mask = field.mask ?? masks.get(name)
      return describeImages(field, mask === true ? everywhere.get(name)! : own, mask)
    })
  })
}
