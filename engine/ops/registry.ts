import type { z } from 'zod'
import type { FieldKind } from '../dataset/sample.js'
import { cast } from './cast.js'
import { centerCrop } from './center-crop.js'
import { colorJitter } from './color-jitter.js'
import { convertBoundingBoxFormat } from './convert-bounding-box-format.js'
import { grayscale } from './grayscale.js'
import { letterbox } from './letterbox.js'
import { module } from './module.js'
import { normalize } from './normalize.js'
import { pad } from './pad.js'
import { padOrTrim } from './pad-or-trim.js'
import type { FileRole, Op, OutputField, Takes } from './pipeline/op.js'
import { randomAffine } from './random-affine.js'
import { randomCrop } from './random-crop.js'
import { randomErasing } from './random-erasing.js'
import { randomHorizontalFlip, randomVerticalFlip } from './random-flip.js'
import { randomIoUCrop } from './random-iou-crop.js'
import { randomPerspective } from './random-perspective.js'
import { randomResizedCrop } from './random-resized-crop.js'
import { randomRotation } from './random-rotation.js'
import { randomZoomOut } from './random-zoom-out.js'
import { resize } from './resize.js'
import { sanitizeBoundingBoxes } from './sanitize-bounding-boxes.js'
import { scaleJitter } from './scale-jitter.js'
import { tokenize } from './tokenize.js'

/** Every op, in the order of the app's menu. */
export const OPS = {
  resize,
  letterbox,
  centerCrop,
  pad,
  randomResizedCrop,
  randomCrop,
  randomHorizontalFlip,
  randomVerticalFlip,
  randomRotation,
  randomAffine,
  randomPerspective,
  scaleJitter,
  randomZoomOut,
  randomIoUCrop,
  sanitizeBoundingBoxes,
  convertBoundingBoxFormat,
  grayscale,
  colorJitter,
  normalize,
  randomErasing,
  cast,
  padOrTrim,
  tokenize,
  module,
}

export type OpName = keyof typeof OPS
export type OpSchema<Name extends OpName = OpName> = ReturnType<(typeof OPS)[Name]['schema']>
export type OpConfig<Name extends OpName = OpName> = z.output<OpSchema<Name>>

export function opFor({ op }: { op: OpName }): Op {
  return OPS[op] as Op
}

const KINDS: Record<Exclude<Takes, 'anything'>, FieldKind[]> = {
  image: ['image', 'tensor', 'any'],
  numbers: ['image', 'audio', 'tensor', 'label', 'number', 'any'],
  text: ['text', 'any'],
}

export function takesKind({ takes }: Op, { kind }: OutputField): boolean {
  return takes === 'anything' || KINDS[takes].includes(kind)
}

/** Rewrites each of an op's paths. */
export function mapOpPaths(config: OpConfig, map: (path: string, role: FileRole) => string): OpConfig {
  const mapped: Record<string, unknown> = { ...config }
  for (const [key, role] of Object.entries(opFor(config).paths ?? {})) mapped[key] = map(mapped[key] as string, role!)
  return mapped as OpConfig
}
