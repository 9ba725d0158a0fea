import { sameShape } from '../../tensor/shape.js'
import { opError, type OutputField } from './op.js'

/** What `flatten` notes on an op. A gate is the place of a `randomApply` in the config, such as `image[2]`. */
interface Nesting {
  /** For a `randomApply`: its own. */
  gate?: string
  /** For an op within one: the gate that must have passed, and the op's own place. */
  inside?: string
  place?: string
}

interface Listed {
  op: string
  transforms?: Listed[]
}

/** Lists the ops of each `randomApply` after it, so that each is planned, followed and exported as any other op is. */
export function flatten<Config extends Listed>(ops: readonly Config[], list: string, inside?: string): Config[] {
  return ops.flatMap((config, at) => {
    const place = `${list}[${at}]`
    const own = inside === undefined ? config : { ...config, inside, place }
    if (!config.transforms) return [own]
    return [{ ...own, gate: place }, ...flatten(config.transforms as Config[], `${place}.transforms`, place)]
  })
}

export function nestingOf(config: { op: string }): Nesting {
  return config as Nesting
}

/** An op's own parameters. A `randomApply` needs the rest too. */
export function asWritten<Config extends { op: string }>(config: Config): Config {
  const { inside, place, ...written } = config as Config & Nesting
  return nestingOf(config).gate === undefined ? (written as Config) : config
}

/** Where an op of a field's flattened list stands in the config. */
export function pathOf(field: string, ops: readonly Listed[], at: number): string {
  const outer = ops.slice(0, at).filter((config) => nestingOf(config).inside === undefined)
  return `transforms.${nestingOf(ops[at]).place ?? `${field}[${outer.length}]`}`
}

/** A field that an op may or may not have changed. */
export function eitherOf(before: OutputField, after: OutputField): OutputField {
  if (after.opaque) return after
  const sameScale = before.dtype === after.dtype && before.normalized === after.normalized
  const sameLayout =
    before.shape.length === after.shape.length && sameShape(before.shape.slice(0, -2), after.shape.slice(0, -2))
  if (!sameScale || !sameLayout || before.paddedAlong !== after.paddedAlong) {
    throw opError('samples would differ in their dtype, scale or channels by chance.\nMove it out of "randomApply".')
  }
  return { ...after, shape: after.shape.map((size, axis) => (size === before.shape[axis] ? size : null)) }
}
