import type { Field } from '../../../engine/dataset/sample.js'
import { opFor, type OpConfig, type OpName } from '../../../engine/ops/registry.js'
import { opSchema, opSchemas } from '../../../engine/ops/schemas.js'
import { call } from '../ipc.js'
import { starterValue } from './schema-tools.js'

/** Where a new op goes in a list. */
function placeFor(name: OpName, ops: OpConfig[]): number {
  const firstFinishing = opFor({ op: name }).place ? -1 : ops.findIndex((config) => opFor(config).place === 'finishing')
  return firstFinishing < 0 ? ops.length : firstFinishing
}

/** Adds an op with usable parameters, where it usually goes. `file` is for an op that names one. */
export function withOp(ops: OpConfig[], name: OpName, field: Field, file: string): OpConfig[] {
  const op = opFor({ op: name })
  const paths = Object.fromEntries(Object.keys(op.paths ?? {}).map((key) => [key, file]))
  const added = opSchema.parse({ ...(starterValue(opSchemas[name]) as object), ...op.start?.(field), ...paths })
  return ops.toSpliced(placeFor(name, ops), 0, added)
}

/** The ops that the loader would take on a field. Where it refuses the list already, those that it would take alone. */
export async function suitedOps(
  ops: OpConfig[],
  field: Field,
  within: (ops: OpConfig[]) => OpConfig[],
): Promise<OpName[]> {
  const names = Object.keys(opSchemas) as OpName[]
  const lists = [ops, ...names.map((name) => withOp(ops, name, field, 'unread'))].map(within)
  const [sound, ...fits] = await call('workspace.fitOps', { field: field.name, lists })
  return sound || lists[0].length === 0 ? names.filter((_name, at) => fits[at]) : suitedOps([], field, (all) => all)
}
