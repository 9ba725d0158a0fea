import { z } from 'zod'
import { schemaKit, type SchemaKit } from './pipeline/schema-kit.js'
import { innerOps, opFor, OPS, type OpConfig, type OpName, type OpSchema } from './registry.js'

const kit: SchemaKit = { ...schemaKit, op: z.lazy((): z.ZodType => opSchema) as SchemaKit['op'] }

export const opSchemas = Object.fromEntries(Object.entries(OPS).map(([name, { schema }]) => [name, schema(kit)])) as {
  [Name in OpName]: OpSchema<Name>
}

export const opSchema = z.discriminatedUnion('op', Object.values(opSchemas) as [OpSchema, ...OpSchema[]])

/** What stands in for `ops` in an evaluation split: ops that give the same shape, and draw nothing. */
export function fixedOps(ops: readonly OpConfig[]): OpConfig[] {
  return ops.flatMap((config) =>
    config.op === 'randomApply' && config.p === 1
      ? fixedOps(innerOps(config))
      : (opFor(config)
          .fixed?.(config)
          .map((fixed) => opSchema.parse(fixed)) ?? config),
  )
}
