import type { DecodeConfig } from '../../dataset/options.js'
import type { Field } from '../../dataset/sample.js'
import { messageOf } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import { decodedField } from '../../media/field.js'
import { checkSize } from '../host/size.js'
import { boxesOf, inFormatOf, isBoxOp, opsByField, withBoxOpsEarly } from '../objects/plan.js'
import { opFor, takesKind, type OpConfig } from '../registry.js'
import { columnsOf, isSequence, planParts } from '../text/plan.js'
import { invalid } from './invalid.js'
import { linkOf, withNearest, type Link, type Linkable } from './links.js'
import { holdsMask } from './masks.js'
import { nestingOf, pathOf } from './nesting.js'
import type { OutputField } from './op.js'
import { fillOf, namesFields } from './parameters.js'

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
  /** What a batch holds for it. */
  parts: OutputField[]
  /** Whether its batches must tell its real values from those that an op padded it with. */
  tracksPadding: boolean
  /** The field of boxes that its ops need. */
  boxes?: string
}

export interface TransformSettings {
  transforms: Record<string, OpConfig[]>
  follow: Record<string, string | null>
  decode: DecodeConfig
  collate: { kind: string; padAxis?: number; padValue?: number | Record<string, number> }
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
  if (field.objects && op.takes === 'image')
    return `belongs to the image: its objects follow by themselves.\nMove it to "transforms.${field.objects.of}".`
  if (isBoxOp(config) && nestingOf(config).inside !== undefined)
    return 'must treat every sample alike.\nMove it out of "randomApply".'
  if (isSequence(field)) return 'comes after the op that gives ids and labels.\nPut it before that op.'
  if (!takesKind(op, field))
    return `cannot take a field of kind ${field.kind}.\nRemove it, or move it to another field.`
  if (isMask && op.spoilsMasks) {
    return (
      `would change the class ids of the mask "${field.name}".\n` +
      'Remove it. If the field is no mask, list those that are in "decode.indices", which may be empty.'
    )
  }
  if (pads && (op.geometry ?? op.movesInTime) && field.paddedAlong) {
    return `would move the padding that "${field.name}__mask" marks.\nPut it before the op that pads.`
  }
  return undefined
}

function outputOf(config: OpConfig, field: OutputField, path: string, isOwn = false): OutputField {
  try {
    if (isOwn) opFor(config).check?.(field, config)
    const output = opFor(config).output?.(config, field) ?? field
    if (!output.opaque) checkSize(output.dtype, output.shape)
    return output
  } catch (error) {
    throw invalid(path, `(${config.op}) does not fit: ${messageOf(error)}`)
  }
}

/** Labels are padded with no class, and a mask as its ops pad it. */
function ownPadValue({ field, isMask }: Linkable, configs: OpConfig[]): number | undefined {
  if (field.objects) return field.objects.holds === 'labels' ? -1 : 0
  const fills = configs.map((config) => (isMask && 'fill' in config ? fillOf(config, field)[0] : 0))
  return fills.findLast(Boolean)
}

function boxesFor({ field, configs }: Linkable, all: Linkable[], settings: TransformSettings): string | undefined {
  const at = configs.findIndex((config) => opFor(config).needsBoxes)
  if (at < 0 || field.objects) return undefined
  const boxes = boxesOf(
    field.name,
    all.map((one) => one.field),
    settings,
  )
  if (boxes) return boxes.name
  const problem = `is ${configs[at].op}, which needs boxes, and "${field.name}" has none.\nRemove it.`
  throw invalid(pathOf(field.name, configs, at), problem)
}

function planField(one: Linkable, all: Linkable[], settings: TransformSettings): Omit<FieldPlan, 'parts'> {
  const { link, repeated } = linkOf(one, all)
  const pads = settings.collate.kind === 'pad' || one.field.objects !== undefined
  const leading = one.field.objects && all.find(({ field }) => field.name === link.follows)
  const columns =
    one.configs.length > 0
      ? columnsOf(
          one.field.name,
          one.configs,
          all.map(({ field }) => field),
        )
      : []
  const input: OutputField = {
    ...(one.field.kind === 'any' ? { ...one.field, opaque: true } : inFormatOf(one.field, leading?.configs ?? [])),
    ...(columns.length > 0 && { columns }),
  }
  let output = link.replays.reduce((field, config) => outputOf(config, field, `follow.${input.name}`), input)
  const ops = one.configs.flatMap((given, at) => {
    if (repeated.includes(given)) return []
    const config = one.isMask ? withNearest(given) : given
    const path = pathOf(input.name, one.configs, at)
    const before = output
    if (at > 0 && opFor(config).makes) throw invalid(path, `is ${config.op}, which starts afresh.\nPut it first.`)
    const problem = objection(config, before, one.isMask, pads)
    if (problem) throw invalid(path, `is ${config.op}, which ${problem}`)
    output = outputOf(config, before, path, true)
    return { config, input: before }
  })
  const padValue = ownPadValue(one, [...link.replays, ...ops.map(({ config }) => config)])
  return {
    ...link,
    input,
    isMask: one.isMask,
    ops: withBoxOpsEarly(ops),
    output: padValue === undefined ? output : { ...output, padValue },
    tracksPadding: pads && output.paddedAlong !== undefined,
    boxes: boxesFor({ ...one, configs: one.configs.filter((config) => !repeated.includes(config)) }, all, settings),
  }
}

/** A field without that axis is padded as if it were unset, so it must be an axis of some field that varies. */
function checkPadAxis(plans: FieldPlan[], { kind, padAxis }: TransformSettings['collate']): void {
  if (kind !== 'pad' || padAxis === undefined || plans.some(({ output }) => output.opaque)) return
  const shapes = plans.filter(({ output }) => !output.objects).map(({ output }) => output.shape)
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
  const transforms = opsByField(fields, settings)
  const follow = new Map(Object.entries(settings.follow))
  for (const [name, ops] of transforms) {
    checkFieldName(name, fields, `transforms.${name}`)
    for (const [at, config] of ops.entries()) {
      const filled = 'fill' in config && namesFields(config.fill) ? Object.keys(config.fill) : []
      for (const other of filled) checkFieldName(other, fields, `${pathOf(name, ops, at)}.fill`)
    }
  }
  for (const name of settings.decode.indices ?? []) checkFieldName(name, fields, 'decode.indices')
  for (const [name, leader] of follow) {
    for (const named of [name, leader ?? name]) checkFieldName(named, fields, `follow.${name}`)
    if (leader !== null && typeof follow.get(leader) === 'string')
      throw invalid(`follow.${name}`, `names "${leader}", which is a follower itself.\nName the field that leads.`)
  }
  const hasObjects = fields.some(({ objects }) => objects)
  const configured = [...new Set([...transforms.keys(), ...fields.map(({ name }) => name)])].map((name) => ({
    field: {
      ...decodedField(
        fields.find((field) => field.name === name)!,
        settings.decode,
      ),
      ...(hasObjects && { amongObjects: true }),
    },
    configs: transforms.get(name) ?? [],
  }))
  const all = configured.map((one) => ({
    ...one,
    isMask: holdsMask(one, configured, settings.decode),
    follow: follow.get(one.field.name),
  }))
  const planned = all.map((one) => planField(one, all, settings))
  const { kind, padValue } = settings.collate
  const parts = planParts(
    planned.map(({ output }) => output),
    kind,
  )
  const plans = planned.map((plan, at) => ({ ...plan, parts: parts[at] }))
  for (const [name, value] of typeof padValue === 'object' ? Object.entries(padValue) : []) {
    // What collation adds is padded with 0 in any case.
    if (value !== 0 || !/(attention_mask|^position_ids)$/.test(name))
      checkFieldName(name, parts.flat(), 'collate.padValue')
  }
  checkPadAxis(plans, settings.collate)
  const waits = ({ input, follows, apartFrom }: FieldPlan): number =>
    (follows ?? apartFrom) === undefined ? 0 : input.objects ? 2 : 1
  return plans.sort((a, b) => waits(a) - waits(b))
}
