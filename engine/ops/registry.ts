import type { z } from 'zod'
import type { Field, FieldKind } from '../dataset/sample.js'
import { amplitudeToDB } from './audio/amplitude-to-db.js'
import { frequencyMasking, timeMasking } from './audio/masking.js'
import { melSpectrogram } from './audio/mel-spectrogram.js'
import { mono } from './audio/mono.js'
import { randomTimeCrop } from './audio/random-time-crop.js'
import { resample } from './audio/resample.js'
import { randAugment, trivialAugmentWide } from './auto-augment.js'
import { cast } from './cast.js'
import { centerCrop } from './center-crop.js'
import { chatTemplate } from './chat-template.js'
import { colorJitter } from './color-jitter.js'
import { convertBoundingBoxFormat } from './convert-bounding-box-format.js'
import { gaussianBlur } from './gaussian-blur.js'
import { grayscale } from './grayscale.js'
import { letterbox } from './letterbox.js'
import { module } from './module.js'
import { normalize } from './normalize.js'
import { pad } from './pad.js'
import { padOrTrim } from './pad-or-trim.js'
import { eitherOf, nestingOf } from './pipeline/nesting.js'
import type { FileRole, Op, OutputField, Takes } from './pipeline/op.js'
import { randomAffine } from './random-affine.js'
import { randomApply } from './random-apply.js'
import { randomCrop } from './random-crop.js'
import { randomErasing } from './random-erasing.js'
import { randomHorizontalFlip, randomVerticalFlip } from './random-flip.js'
import { randomGrayscale } from './random-grayscale.js'
import { randomIoUCrop } from './random-iou-crop.js'
import { randomPerspective } from './random-perspective.js'
import { randomPhotometricDistort } from './random-photometric-distort.js'
import { randomResizedCrop } from './random-resized-crop.js'
import { randomRotation } from './random-rotation.js'
import { randomZoomOut } from './random-zoom-out.js'
import { resize } from './resize.js'
import { sanitizeBoundingBoxes } from './sanitize-bounding-boxes.js'
import { scaleJitter } from './scale-jitter.js'
import { template } from './template.js'
import { tokenize } from './tokenize.js'

const SIZE = { resize, letterbox, centerCrop, pad, randomResizedCrop, randomCrop, scaleJitter, randomZoomOut }
const TURNS = { randomHorizontalFlip, randomVerticalFlip, randomRotation, randomAffine, randomPerspective }
const BOXES = { randomIoUCrop, sanitizeBoundingBoxes, convertBoundingBoxFormat }
const COLOUR = { grayscale, randomGrayscale, colorJitter, randomPhotometricDistort, gaussianBlur }
const POLICIES = { trivialAugmentWide, randAugment, randomApply }
const AUDIO = { resample, mono, randomTimeCrop, melSpectrogram, amplitudeToDB, timeMasking, frequencyMasking }
const TEXT = { template, tokenize, chatTemplate }
const VALUES = { normalize, randomErasing, cast, padOrTrim, module }

export const OPS = { ...SIZE, ...TURNS, ...BOXES, ...COLOUR, ...POLICIES, ...AUDIO, ...TEXT, ...VALUES }

/** The app's menu. */
export const OP_GROUPS = {
  'Size and crop': SIZE,
  'Flip and turn': TURNS,
  Boxes: BOXES,
  Colour: COLOUR,
  'Random choices': POLICIES,
  Audio: AUDIO,
  Text: TEXT,
  Values: VALUES,
}

export type OpName = keyof typeof OPS
export type OpSchema<Name extends OpName = OpName> = ReturnType<(typeof OPS)[Name]['schema']>
export type OpConfig<Name extends OpName = OpName> = z.output<OpSchema<Name>>

/** Within a `randomApply`, an op's geometry is random, and it cannot be left to the kernel's last pass or the GPU. */
export function opFor(config: { op: OpName }): Op {
  const op = OPS[config.op] as Op
  if (nestingOf(config).inside === undefined) return op
  return {
    ...op,
    affine: undefined,
    onlyConverts: undefined,
    geometry: op.geometry && 'random',
    output: op.output && ((given, field) => eitherOf(field, op.output!(given, field))),
  }
}

/** The ops that an op holds. */
export function innerOps(config: OpConfig): OpConfig[] {
  return 'transforms' in config ? (config.transforms as OpConfig[]) : []
}

const KINDS: Record<Exclude<Takes, 'anything' | 'nothing'>, FieldKind[]> = {
  image: ['image', 'tensor', 'any'],
  numbers: ['image', 'audio', 'tensor', 'label', 'number', 'any'],
  words: ['text', 'json', 'any'],
}

export function takesKind({ takes }: Op, { kind }: OutputField): boolean {
  return takes === 'anything' || takes === 'nothing' || KINDS[takes].includes(kind)
}

/** Rewrites each of an op's paths. */
export function mapOpPaths(config: OpConfig, map: (path: string, role: FileRole) => string): OpConfig {
  const mapped: Record<string, unknown> = { ...config }
  for (const [key, role] of Object.entries(opFor(config).paths ?? {})) mapped[key] = map(mapped[key] as string, role!)
  if ('transforms' in config) mapped.transforms = innerOps(config).map((inner) => mapOpPaths(inner, map))
  return mapped as OpConfig
}

/** The fields that no column has, and that an op makes from other columns. */
export function madeFields(all: readonly Field[], transforms: Record<string, OpConfig[]>): Field[] {
  return Object.entries(transforms)
    .filter(([name, ops]) => ops.length > 0 && opFor(ops[0]).makes && !all.some((field) => field.name === name))
    .map(([name]) => ({ name, kind: 'text', dtype: 'string', shape: [], isMade: true }))
}
