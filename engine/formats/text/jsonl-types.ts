import type { ColumnTypeName } from '../../dataset/table-options.js'
import type { Field, Value } from '../../dataset/sample.js'
import { isDType, isFloat } from '../../tensor/dtype.js'
import { LIMITS } from '../../storage/limits.js'
import { quoteValue } from '../table/cast.js'
import { scalarField } from '../table/layout.js'
import { mergeShapes, shapeOfList, type ListShape } from '../table/list-shape.js'

/** What a key's values have been, as bits. Those of a list's elements count too. */
const Seen = {
  text: 1,
  bool: 2,
  number: 4,
  fraction: 8,
  negative: 16,
  /** Integers that float64 would round, by what holds them. */
  wide: 32,
  unsigned: 64,
  huge: 128,
  scalar: 256,
  list: 512,
  /** Objects, and lists that are ragged or hold anything but numbers or booleans. */
  nested: 1024,
  /** Text that does not spell a number. */
  word: 2048,
} as const

const PLAIN_NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/

export interface KeyTally {
  seen: number
  shape?: ListShape
  /** The first text among its values, and where it is. */
  example?: string
}

function elementBits(value: Value): number {
  if (typeof value === 'number') return value < 0 ? Seen.number | Seen.negative : Seen.number
  if (typeof value === 'boolean') return Seen.bool
  if (typeof value !== 'bigint') return Seen.nested
  if (value < 0n) return Seen.number | Seen.negative | (value < -(2n ** 63n) ? Seen.huge : Seen.wide)
  return Seen.number | (value < 2n ** 63n ? Seen.wide : value < 2n ** 64n ? Seen.unsigned : Seen.huge)
}

function addShape(tally: KeyTally, shape: ListShape | undefined): void {
  tally.shape = shape && (tally.shape ? mergeShapes(tally.shape, shape) : shape)
  if (!tally.shape) tally.seen |= Seen.nested
}

/** `fraction` says that one of the value's numbers was written with one. */
export function tallyValue(tally: KeyTally, value: Value, fraction: boolean, place: () => string): void {
  if (value === null) return
  if (fraction) tally.seen |= Seen.fraction
  if (typeof value === 'string') {
    tally.example ??= `${quoteValue(value)} on ${place()}`
    tally.seen |= Seen.text | (tally.seen & Seen.word || PLAIN_NUMBER.test(value) ? 0 : Seen.word)
  } else if (!Array.isArray(value)) tally.seen |= elementBits(value) | Seen.scalar
  else if (!(tally.seen & Seen.nested)) {
    tally.seen |= Seen.list
    const shape = shapeOfList(value, (element) => (tally.seen |= elementBits(element)))
    addShape(tally, shape)
  }
}

export function mergeTallies(into: KeyTally, { seen, shape, example }: KeyTally): void {
  into.seen |= seen
  into.example ??= example
  if (shape) addShape(into, shape)
}

/** The field that holds all of a key's values exactly, and a warning where that is not what one would expect. */
export function resolveKey(name: string, { seen, shape, example }: KeyTally, asked?: ColumnTypeName): [Field, string?] {
  const has = (bits: number): boolean => (seen & bits) !== 0
  const json = scalarField(name, 'json')
  if (asked === 'json' || has(Seen.nested) || (has(Seen.list) && has(Seen.scalar | Seen.text))) return [json]
  if (seen === Seen.text && !asked) {
    const warning = `Column "${name}" is text that spells numbers, such as ${example}. To get numbers, set "dataset.types".`
    return [scalarField(name, 'string'), warning]
  }
  if (!has(Seen.bool | Seen.number)) return [has(Seen.list) ? json : scalarField(name, 'string')]
  const keptAsIs = (cause: string): [Field, string?] =>
    asked
      ? [json]
      : [json, `Column "${name}" ${cause}, so its values are kept as written. To convert them, set "dataset.types".`]
  if (has(Seen.text)) return keptAsIs(`mixes text, such as ${example}, with other types`)
  if (has(Seen.bool) && has(Seen.number)) return keptAsIs('mixes booleans with numbers')
  const rounded = isDType(asked) && isFloat(asked)
  const inexact =
    has(Seen.huge) ||
    (has(Seen.wide | Seen.unsigned) && has(Seen.fraction)) ||
    (has(Seen.unsigned) && has(Seen.negative))
  if (inexact && !rounded) return keptAsIs('has numbers that no one numeric type holds exactly')
  const dtype = has(Seen.bool)
    ? 'bool'
    : rounded || has(Seen.fraction)
      ? 'float64'
      : has(Seen.unsigned)
        ? 'uint64'
        : 'int64'
  if (!shape) return [scalarField(name, dtype)]
  return [shape.sizes.length > LIMITS.dimensions ? json : { name, kind: 'tensor', dtype, shape: shape.sizes }]
}
