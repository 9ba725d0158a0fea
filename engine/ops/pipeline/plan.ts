import type { OpConfig } from '../registry.js'
import type { Settings } from '../../config/schema.js'
import type { Field, FieldKind } from '../../dataset/sample.js'
import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { listOf, suggest } from '../../errors/wording.js'
import { withImageSize, type Op, type OutputField } from './op.js'
import { opFor } from '../index.js'

/** What happens to one field. Plain data, sent to the workers. */
export interface FieldPlan {
  input: OutputField
  /** The field whose crops and flips it replays before its own ops. */
  follows?: string
  /** Each op, with the field as it reaches that op. */
  ops: { config: OpConfig; input: OutputField }[]
  output: OutputField
}

export interface TransformPlan {
  /** In the order that they run and draw: the keys of `transforms`, the other fields, and then the followers. */
  fields: FieldPlan[]
  warnings: string[]
}

const KINDS: Record<Op<never>['takes'], FieldKind[] | undefined> = {
  image: ['image', 'tensor', 'any'],
  numbers: ['image', 'audio', 'tensor', 'label', 'number', 'any'],
  text: ['text', 'any'],
  anything: undefined,
}

function invalid(path: string, problem: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `Invalid config: "${path}" ${problem}`, { path })
}

/** Refuses a config key that names a field which is not loaded. */
export function checkFieldName(name: string, fields: readonly Field[], path: string): void {
  const names = fields.map((field) => field.name)
  if (!names.includes(name))
    throw invalid(path, `names the field "${name}", which is not among the fields. ${suggest(name, names)}`)
}

function planField(input: OutputField, start: OutputField, configs: readonly OpConfig[]): FieldPlan {
  let output = start
  const ops = configs.map((config, at) => {
    const op = opFor(config)
    const path = `transforms.${input.name}[${at}]`
    const before = output
    if (KINDS[op.takes]?.includes(before.kind) === false) {
      throw invalid(
        path,
        `is ${config.op}, which cannot take a field of kind ${before.kind}.\nRemove it, or move it to another field.`,
      )
    }
    try {
      output = op.output?.(config, before) ?? before
    } catch (error) {
      throw invalid(path, `(${config.op}) does not fit: ${messageOf(error)}`)
    }
    return { config, input: before }
  })
  return { input, ops, output }
}

function asDecoded(field: Field, { decode }: Pick<Settings, 'decode'>): OutputField {
  if (field.kind === 'any') return { ...field, opaque: true }
  return field.kind === 'image' && decode.indices?.includes(field.name)
    ? { ...field, shape: field.shape.with(0, 1) }
    : field
}

function unlinkedWarnings(plans: FieldPlan[]): string[] {
  const moving = plans.filter(({ ops }) => ops.some(({ config }) => opFor(config).randomGeometry))
  if (moving.length === 0) return []
  const leader = moving[0].input.name
  const others = plans.filter(
    (plan) =>
      plan !== moving[0] && (moving.includes(plan) || (plan.input.kind === 'image' && plan.follows === undefined)),
  )
  if (others.length === 0) return []
  const names = others.map(({ input }) => `"${input.name}"`)
  return [
    `The random crops or flips of "${leader}" are not shared with ${listOf(names)}, so the two will not line up. ` +
      `For a mask, set "follow": { ${names[0]}: "${leader}" } and give it no random geometry of its own.`,
  ]
}

/** A mean and a spread under 1 are meant for values from 0 to 1, which only an image's levels are scaled to. */
function unscaledWarnings({ ops }: FieldPlan): string[] {
  return ops.flatMap(({ config, input }) => {
    if (config.op !== 'normalize' || input.kind === 'image' || input.dtype !== 'uint8' || input.shape.length < 2)
      return []
    if (![config.mean, config.std].flat().every((value) => value < 1)) return []
    return `"${input.name}" is not an image field, so normalize does not divide it by 255. If it holds levels from 0 to 255, multiply "mean" and "std" by 255.`
  })
}

/** Checks the transforms against the fields, and works out each field's dtype and shape in a batch. */
export function planTransforms(
  fields: readonly Field[],
  settings: Pick<Settings, 'transforms' | 'follow' | 'decode'>,
): TransformPlan {
  const transforms = new Map(Object.entries(settings.transforms).filter(([, ops]) => ops.length > 0))
  const follow = new Map(Object.entries(settings.follow))
  for (const name of transforms.keys()) checkFieldName(name, fields, `transforms.${name}`)
  for (const name of settings.decode.indices ?? []) checkFieldName(name, fields, 'decode.indices')
  for (const [name, leader] of follow) {
    for (const named of [name, leader]) checkFieldName(named, fields, `follow.${name}`)
    if (follow.has(leader))
      throw invalid(`follow.${name}`, `names "${leader}", which is a follower itself.\nName the field that leads.`)
  }
  const names = [...new Set([...transforms.keys(), ...fields.map(({ name }) => name)])]
  const plans = new Map<string, FieldPlan>()
  for (const name of [...names.filter((one) => !follow.has(one)), ...names.filter((one) => follow.has(one))]) {
    const input = asDecoded(
      fields.find((field) => field.name === name)!,
      settings,
    )
    const follows = follow.get(name)
    const led = follows === undefined ? undefined : plans.get(follows)!.output
    const start = led ? withImageSize(input, led.opaque ? [null, null] : led.shape.slice(-2)) : input
    plans.set(name, { ...planField(input, start, transforms.get(name) ?? []), follows })
  }
  const planned = [...plans.values()]
  return { fields: planned, warnings: [...unlinkedWarnings(planned), ...planned.flatMap(unscaledWarnings)] }
}
