import type { Field } from '../../../engine/dataset/sample.js'
import type { OutputField } from '../../../engine/ops/pipeline/op.js'
import { opFor, takesKind, type OpConfig, type OpName } from '../../../engine/ops/registry.js'
import { opSchemas } from '../../../engine/ops/schemas.js'
import { starterValue } from './schema-tools.js'

/** Where a new op goes in a list. */
function placeFor(name: OpName, ops: OpConfig[]): number {
  const firstFinishing = opFor({ op: name }).place ? -1 : ops.findIndex((config) => opFor(config).place === 'finishing')
  return firstFinishing < 0 ? ops.length : firstFinishing
}

function afterOps(field: Field, ops: OpConfig[]): OutputField {
  try {
    return ops.reduce((input: OutputField, config) => opFor(config).output?.(config, input) ?? input, field)
  } catch {
    // The loader reports a list that does not fit its field.
    return field
  }
}

function suits(name: OpName, ops: OpConfig[], field: Field): boolean {
  const op = opFor({ op: name })
  return takesKind(op, afterOps(field, ops.slice(0, placeFor(name, ops)))) && !(field.mask === true && op.spoilsMasks)
}

/** Every op, split into those that suit the field and the rest, which a module earlier in the list may make usable. */
export function opsFor(ops: OpConfig[], field?: Field): { suited: OpName[]; others: OpName[] } {
  const names = Object.keys(opSchemas) as OpName[]
  const suited = names.filter((name) => !field || suits(name, ops, field))
  return { suited, others: names.filter((name) => !suited.includes(name)) }
}

/** Adds an op with usable parameters, where it usually goes. */
export function withOp(ops: OpConfig[], name: OpName, field?: Field, paths?: Record<string, string>): unknown[] {
  const op = opFor({ op: name })
  const added = { ...(starterValue(opSchemas[name]) as object), ...op.start?.(field), ...paths }
  return (ops as unknown[]).toSpliced(placeFor(name, ops), 0, added)
}
