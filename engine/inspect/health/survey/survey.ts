import type { DecodeConfig } from '../../../dataset/options.js'
import type { DatasetDescription } from '../../../dataset/description.js'
import { labelOf } from '../../../dataset/label.js'
import { isMask, type Field } from '../../../dataset/sample.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { formatCount } from '../../../errors/wording.js'
import type { FieldPlan } from '../../../ops/pipeline/plan.js'
import { MAX_BUFFER_BYTES, sharedArray } from '../../../runtime/memory.js'
import { promptColumns } from '../../text/prompts.js'
import { HASH_TABLES, SKETCH_BYTES } from '../duplicates/sketch.js'

export const UNSCANNED = 0
export const EXCLUDED = 1
export const UNREADABLE = 2
export const READ = 3

export const DIGEST_WORDS = 3
const SKETCHES_A_SEGMENT = 2 ** 19
const PHOTO_NAME = /^(image|img|jpe?g)$/i

export interface ScannedSplit {
  name: string
  description: DatasetDescription
  fields: Field[]
  decode: DecodeConfig
  /** The audio fields whose ops take clips of any rate. */
  resampled: string[]
  tokenised: FieldPlan[]
}

export interface SurveySplit {
  name: string
  /** The position of its first sample. */
  start: number
  length: number
  label?: Field
  /** The fields that make two samples the same. */
  content: string[]
  /** The image field that is searched for near duplicates. */
  picture?: string
  /** The columns that make its prompt. With none, a conversation may hold one. */
  prompt?: string[]
}

export interface ImageFacts {
  widths: Uint32Array
  heights: Uint32Array
  /** 0 for an image that is not a file: see `colourCode`. */
  colours: Uint8Array
}

/** 0 for a sample that has no clip in the field. */
export interface ClipFacts {
  rates: Uint32Array
  channels: Uint16Array
}

/** A few facts about each sample, in shared memory. A position counts samples through all splits. */
export interface Survey {
  splits: SurveySplit[]
  states: Uint8Array
  /** All zero for a sample with no content. */
  digests: Uint32Array
  /** NaN for a sample with none. A text label is stored as a hash. */
  labels: Float64Array
  /** A hash of each sample's prompt, or 0. Empty where no two splits could share one. */
  prompts: Float64Array
  images: Map<string, ImageFacts>
  clips: Map<string, ClipFacts>
  sketches: Uint8Array[]
  hashes: Uint32Array
}

function rolesOf({ fields, decode }: ScannedSplit): Pick<SurveySplit, 'label' | 'picture'> {
  const images = fields.filter((field) => field.kind === 'image' && !isMask(field, decode)).map(({ name }) => name)
  return { label: labelOf(fields), picture: images.find((name) => PHOTO_NAME.test(name)) ?? images[0] }
}

export function createSurvey(scanned: ScannedSplit[], contents: string[][]): Survey {
  let total = 0
  const splits = scanned.map((split, at): SurveySplit => {
    const { length } = split.description
    total += length
    return {
      name: split.name,
      start: total - length,
      length,
      content: contents[at]?.toSorted() ?? [],
      ...rolesOf(split),
      prompt: scanned.length > 1 ? promptColumns(split.fields, split.tokenised) : undefined,
    }
  })
  const pictures = splits.some(({ picture }) => picture) ? total : 0
  if (4 * Math.max(total * DIGEST_WORDS, pictures * HASH_TABLES) > MAX_BUFFER_BYTES) {
    const message = `${formatCount(total)} samples are too many for one scan.\nScan one split, or some of the files, at a time.`
    throw new BatchscopeError('LIMIT_EXCEEDED', message)
  }
  const images = new Map<string, ImageFacts>()
  const clips = new Map<string, ClipFacts>()
  for (const { name, kind } of scanned.flatMap(({ fields }) => fields)) {
    if (kind === 'audio' && !clips.has(name))
      clips.set(name, { rates: sharedArray(Uint32Array, total), channels: sharedArray(Uint16Array, total) })
    if (kind !== 'image' || images.has(name)) continue
    const [widths, heights] = [sharedArray(Uint32Array, total), sharedArray(Uint32Array, total)]
    images.set(name, { widths, heights, colours: sharedArray(Uint8Array, total) })
  }
  return {
    splits,
    images,
    clips,
    states: sharedArray(Uint8Array, total),
    digests: sharedArray(Uint32Array, total * DIGEST_WORDS),
    labels: sharedArray(Float64Array, total),
    prompts: sharedArray(Float64Array, splits.some(({ prompt }) => prompt) ? total : 0),
    hashes: sharedArray(Uint32Array, pictures * HASH_TABLES),
    sketches: Array.from({ length: Math.ceil(pictures / SKETCHES_A_SEGMENT) }, (_, segment) =>
      sharedArray(Uint8Array, Math.min(SKETCHES_A_SEGMENT, pictures - segment * SKETCHES_A_SEGMENT) * SKETCH_BYTES),
    ),
  }
}

export function sketchAt({ sketches }: Survey, position: number): Uint8Array {
  const start = (position % SKETCHES_A_SEGMENT) * SKETCH_BYTES
  return sketches[Math.floor(position / SKETCHES_A_SEGMENT)].subarray(start, start + SKETCH_BYTES)
}

export function splitAt({ splits }: Survey, position: number): SurveySplit {
  return splits.findLast(({ start }) => start <= position)!
}

/** The pixels in a sample's picture, or 0 if it has none. */
export function areaAt(survey: Survey, position: number): number {
  const facts = survey.images.get(splitAt(survey, position).picture ?? '')
  return facts ? facts.widths[position] * facts.heights[position] : 0
}

/** The positions, ascending, of the samples that were read and pass `test`. */
export function readPositions({ states }: Survey, test: (position: number) => boolean): Uint32Array {
  const positions = new Uint32Array(states.length)
  let count = 0
  for (let position = 0; position < states.length; position++) {
    if (states[position] === READ && test(position)) positions[count++] = position
  }
  return positions.subarray(0, count)
}
