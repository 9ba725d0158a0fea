import type { DecodeConfig } from '../../dataset/options.js'
import type { Field } from '../../dataset/sample.js'
import { messageOf } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import { decodedField } from '../../media/field.js'
import { checkSize } from '../host/size.js'
import { opFor, takesKind, type OpConfig } from '../registry.js'
import { invalid } from './invalid.js'
import { linkOf, withNearest, type Link, type Linkable } from './links.js'
import { holdsMask } from './masks.js'
import type { OutputField } from './op.js'

/** An op, with the field as it reaches that op. */
export interface PlannedOp {
  config: OpConfig
  input: OutputField
}

/** What happens to one field. Plain data, sent to the workers. */
export interface FieldPlan extends Link {
  input: OutputField
  isMask: boolean
  ops: PlannedOp[]
  output: OutputField
  /** Whether its batches must tell its real values from those that an op padded it with. */
  tracksPadding: boolean
}

export interface TransformSettings {
  transforms: Record<string, OpConfig[]>
  follow: Record<string, string | null>
  decode: DecodeConfig
  collate: { kind: string; padAxis?: number }
}

/** Refuses a config key that names a field which is not loaded. */
export function checkFieldName(name: string, fields: readonly Field[], path: string): void {
  const names = fields.map((field) => field.name)
  if (!names.includes(name))
    throw invalid(path, `names the field "${name}", which is not among the fields. ${suggest(name, names)}`)
}

/** Why an op cannot go on a field, if it cannot. */
function objection(config: OpConfig, field: OutputField, isMask: boolean, pads: boolean): string | undefined {
  const op = opFor(config)
  if (!takesKind(op, field))
    return `cannot take a field of kind ${field.kind}.\nRemove it, or move it to another field.`
  if (isMask && op.spoilsMasks) {
    return (
      `would change the class ids of the mask "${field.name}".\n` +
      'Remove it. If the field is no mask, list those that are in "decode.indices", which may be empty.'
    )
  }
  if (pads && op.geometry && field.paddedAlong) {
    return `would move the padding that "${field.name}__mask" marks.\nPut it before the op that pads.`
  }
  return undefined
}

function outputOf(config: OpConfig, field: OutputField, path: string): OutputField {
  try {
    const output = opFor(config).output?.(config, field) ?? field
    if (!output.opaque) checkSize(output.dtype, output.shape)
    return output
  } catch (error) {
    throw invalid(path, `(${config.op}) does not fit: ${messageOf(error)}`)
  }
}

function planField(one: Linkable, all: Linkable[], pads: boolean): FieldPlan {
  const { link, repeated } = linkOf(one, all)
  const input: OutputField = one.field.kind === 'any' ? { ...one.field, opaque: true } : one.field
  let output = link.replays.reduce((field, config) => outputOf(config, field, `follow.${input.name}`), input)
  const ops = one.configs.flatMap((given, at) => {
    if (repeated.includes(given)) return []
    const config = one.isMask ? withNearest(given) : given
    const path = `transforms.${input.name}[${at}]`
    const before = output
    const problem = objection(config, before, one.isMask, pads)
    if (problem) throw invalid(path, `is ${config.op}, which ${problem}`)
    output = outputOf(config, before, path)
    return { config, input: before }
  })
  return { ...link, input, isMask: one.isMask, ops, output, tracksPadding: pads && output.paddedAlong !== undefined }
}

/** A field without that axis is padded as if it were unset, so it must be an axis of some field that varies. */
function checkPadAxis(plans: FieldPlan[], { kind, padAxis }: TransformSettings['collate']): void {
  if (kind !== 'pad' || padAxis === undefined || plans.some(({ output }) => output.opaque)) return
  const shapes = plans.map(({ output }) => output.shape)
  const varied = shapes.filter((shape) => shape.includes(null))
  const rank = (varied.length > 0 ? varied : shapes).reduce((most, { length }) => Math.max(most, length), 0)
  if (padAxis >= -rank && padAxis < rank) return
  const fix = rank > 0 ? `Remove it, or use one from ${-rank} to ${rank - 1}.` : 'Remove it.'
  throw invalid('collate.padAxis', `is ${padAxis}, and no field to be padded has that axis.\n${fix}`)
}

/**
 * Checks the transforms against the fields, and works out each field's dtype and shape in a batch. The plans are in the
 * order that they run and draw: the keys of `transforms`, the other fields, and then those that depend on another.
 */
export function planFields(fields: readonly Field[], settings: TransformSettings): FieldPlan[] {
  const transforms = new Map(Object.entries(settings.transforms).filter(([, ops]) => ops.length > 0))
  const follow = new Map(Object.entries(settings.follow))
  for (const name of transforms.keys()) checkFieldName(name, fields, `transforms.${name}`)
  for (const name of settings.decode.indices ?? []) checkFieldName(name, fields, 'decode.indices')
  for (const [name, leader] of follow) {
    for (const named of [name, leader ?? name]) checkFieldName(named, fields, `follow.${name}`)
    if (leader !== null && typeof follow.get(leader) === 'string')
      throw invalid(`follow.${name}`, `names "${leader}", which is a follower itself.\nName the field that leads.`)
  }
  const configured = [...new Set([...transforms.keys(), ...fields.map(({ name }) => name)])].map((name) => ({
    field: decodedField(
      fields.find((field) => field.name === name)!,
      settings.decode,
    ),
    configs: transforms.get(name) ?? [],
  }))
  const all = configured.map((one) => ({
    ...one,
    isMask: holdsMask(one, configured, settings.decode),
    follow: follow.get(one.field.name),
  }))
  const plans = all.map((one) => planField(one, all, settings.collate.kind === 'pad'))
  checkPadAxis(plans, settings.collate)
  const waits = ({ follows, apartFrom }: FieldPlan): number => Number((follows ?? apartFrom) !== undefined)
  return plans.sort((a, b) => waits(a) - waits(b))
}
