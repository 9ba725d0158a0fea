import { opSchemas, type OpConfig, type OpName } from '../../../engine/ops/registry.js'
import type { Field, FieldKind } from '../../../engine/dataset/sample.js'
import { starterValue } from './schema-tools.js'

/** Ops that are not listed work on images. */
const KINDS: Partial<Record<OpName, FieldKind[] | 'all'>> = {
  normalize: ['image', 'audio', 'tensor', 'number'],
  padOrTrim: ['audio', 'tensor', 'text'],
  tokenize: ['text'],
  cast: 'all',
  module: 'all',
}

/** These work on the finished tensor. Any other image op belongs before them. */
const FINISHING: OpName[] = ['normalize', 'randomErasing', 'cast']

/** Every op, split into those that suit the field and the rest, which a module earlier in the list may make usable. */
export function opsFor(field?: Field): { suited: OpName[]; others: OpName[] } {
  const names = Object.keys(opSchemas) as OpName[]
  const suited = names.filter((name) => {
    const kinds = KINDS[name] ?? ['image']
    return !field || field.kind === 'any' || kinds === 'all' || kinds.includes(field.kind)
  })
  return { suited, others: names.filter((name) => !suited.includes(name)) }
}

/** Adds an op with usable parameters, where it usually goes. */
export function withOp(ops: OpConfig[], name: OpName, field?: Field, path?: string): unknown[] {
  const imagenet = field?.kind === 'image' && field.shape[0] === 3
  const neutral = field?.kind === 'image' ? { mean: 0.5, std: 0.5 } : { mean: 0, std: 1 }
  const hints = {
    size: field?.shape.at(-1) ?? (name === 'resize' ? 256 : 224),
    length: field?.kind === 'audio' ? 16_000 : 128,
    path,
    ...(imagenet ? { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] } : neutral),
  }
  // With the schema's defaults, a new colorJitter would change nothing.
  const visible = name === 'colorJitter' && { brightness: 0.4, contrast: 0.4, saturation: 0.4 }
  const added = { ...(starterValue(opSchemas[name], hints) as object), ...visible }
  const goesLast = name === 'module' || name === 'padOrTrim' || FINISHING.includes(name)
  const firstFinishing = goesLast ? -1 : ops.findIndex(({ op }) => FINISHING.includes(op))
  return (ops as unknown[]).toSpliced(firstFinishing < 0 ? ops.length : firstFinishing, 0, added)
}
