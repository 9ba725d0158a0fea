import type { SchemaElement } from 'hyparquet'
import { isDType, type DType } from '../../../tensor/dtype.js'
import { LIMITS } from '../../../storage/limits.js'
import { uniqueNames } from '../../table/plan.js'
import { decimalType, type ColumnType } from '../column-type.js'
import { check, tooLarge } from '../faults.js'

export type PhysicalType = NonNullable<SchemaElement['type']>

/** A column that is stored, with the highest levels that its values can have. */
export interface Leaf {
  /** Its position among the file's leaves. */
  position: number
  physical: PhysicalType
  /** Bytes for each stored value. Absent for BYTE_ARRAY. */
  width?: number
  definition: number
  repetition: number
}

export interface ParquetNode {
  type: ColumnType
  /** The definition level from which it is not null. A list has items from one level higher. */
  definition: number
  children: ParquetNode[]
  leaf?: Leaf
}

interface Tree {
  element: SchemaElement
  position: number
  children: Tree[]
}

const WIDTHS: Partial<Record<PhysicalType, number>> = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 }
const DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 }

function integerType({ type, logical_type: logical, converted_type: converted = 'UTF8' }: SchemaElement): DType {
  const [, unsigned, bits] = /^(U?)INT_(\d+)$/.exec(converted) ?? []
  const named =
    logical?.type === 'INTEGER'
      ? `${logical.isSigned ? '' : 'u'}int${logical.bitWidth}`
      : `${unsigned ? 'u' : ''}int${bits}`
  const wide = type === 'INT64'
  return isDType(named) && named.endsWith('64') === wide ? named : wide ? 'int64' : 'int32'
}

/** An annotation that is unknown, or wrong for the physical type, is ignored, as the format asks. */
function leafType(element: SchemaElement, width: number | undefined): ColumnType {
  const { type, logical_type: logical, converted_type: converted } = element
  const annotation = logical?.type ?? converted ?? ''
  if (annotation === 'NULL') return { kind: 'null' }
  if (type === 'BOOLEAN') return { kind: 'number', dtype: 'bool' }
  if (type === 'FLOAT' || type === 'DOUBLE') return { kind: 'number', dtype: type === 'FLOAT' ? 'float32' : 'float64' }
  if (type === 'INT96') return { kind: 'timestamp', width: 12, digits: 9 }
  const whole = type === 'INT32' || type === 'INT64'
  if (annotation === 'DECIMAL')
    return decimalType(logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0), width, !whole)
  if (whole) {
    if (annotation === 'DATE' && type === 'INT32') return { kind: 'date', width: 4, digits: 0 }
    if (!annotation.startsWith('TIME')) return { kind: 'number', dtype: integerType(element) }
    const timed = logical?.type === 'TIME' || logical?.type === 'TIMESTAMP' ? logical : undefined
    const digits = DIGITS[timed?.unit ?? (annotation.endsWith('MILLIS') ? 'MILLIS' : 'MICROS')]
    const kind = annotation.startsWith('TIMESTAMP') ? 'timestamp' : 'time'
    return { kind, width: width!, digits, zoned: timed?.isAdjustedToUTC ?? true }
  }
  if (annotation === 'FLOAT16' && width === 2) return { kind: 'number', dtype: 'float16' }
  if (annotation === 'UUID' && width === 16) return { kind: 'uuid', width }
  return { kind: ['STRING', 'UTF8', 'ENUM', 'JSON'].includes(annotation) ? 'text' : 'bytes', width }
}

function listOf(item: ParquetNode, definition: number): ParquetNode {
  return { type: { kind: 'list', item: item.type }, definition, children: [item] }
}

function structOf({ children: trees }: Tree, definition: number, repetition: number, named: boolean): ParquetNode {
  const children = trees.map((child) => fieldNode(child, definition, repetition))
  const names = named ? uniqueNames(trees.map(({ element }) => element.name)) : undefined
  return { type: { kind: 'struct', members: children.map(({ type }) => type), names }, definition, children }
}

function leafNode({ element, position }: Tree, definition: number, repetition: number): ParquetNode {
  const physical = element.type!
  const width = physical === 'FIXED_LEN_BYTE_ARRAY' ? element.type_length : WIDTHS[physical]
  check(physical === 'BYTE_ARRAY' || (Number.isInteger(width) && width! > 0), `"${element.name}" has no width`)
  return {
    type: leafType(element, width),
    definition,
    children: [],
    leaf: { position, physical, width, definition, repetition },
  }
}

/** The node for one value of `tree`, whose own repetition the levels already count. */
function valueNode(tree: Tree, definition: number, repetition: number): ParquetNode {
  const { element, children } = tree
  if (children.length === 0) return leafNode(tree, definition, repetition)
  const annotation = element.logical_type?.type ?? element.converted_type ?? ''
  const [entry] = children
  const repeats = children.length === 1 && entry.element.repetition_type === 'REPEATED'
  if (!repeats || !/^(LIST|MAP)/.test(annotation)) return structOf(tree, definition, repetition, true)
  const levels = [definition + 1, repetition + 1] as const
  if (annotation !== 'LIST' && entry.children.length === 2) return listOf(structOf(entry, ...levels, false), definition)
  // Older writers leave out the middle level, so that the repeated field is itself the item.
  const legacy = entry.element.name === 'array' || entry.element.name === `${element.name}_tuple`
  const wraps = entry.children.length === 1 && entry.children[0].element.repetition_type !== 'REPEATED' && !legacy
  return listOf(wraps ? fieldNode(entry.children[0], ...levels) : valueNode(entry, ...levels), definition)
}

function fieldNode(tree: Tree, definition: number, repetition: number): ParquetNode {
  const { repetition_type: repeats } = tree.element
  if (repeats === 'REPEATED') return listOf(valueNode(tree, definition + 1, repetition + 1), definition)
  return valueNode(tree, definition + (repeats === 'OPTIONAL' ? 1 : 0), repetition)
}

export function leavesOf(node: ParquetNode): Leaf[] {
  return node.leaf ? [node.leaf] : node.children.flatMap(leavesOf)
}

/** The top-level columns of a schema, which the footer lists depth first. */
export function columnsOf(elements: SchemaElement[]): { name: string; node: ParquetNode }[] {
  let [next, leaves] = [0, 0]
  const read = (depth: number): Tree => {
    if (depth > LIMITS.nesting) tooLarge(`a column is nested deeper than the limit of ${LIMITS.nesting} levels`)
    const element = elements[next++]
    const count = element?.num_children ?? 0
    check(
      typeof element?.name === 'string' && count >= 0 && next + count <= elements.length,
      'the schema is incomplete',
    )
    check(count > 0 || depth === 0 || element.type, `"${element.name}" has neither a type nor members`)
    const position = count === 0 ? leaves++ : -1
    return { element, position, children: Array.from({ length: count }, () => read(depth + 1)) }
  }
  return read(0).children.map((tree) => ({ name: tree.element.name, node: fieldNode(tree, 0, 0) }))
}
