import { openReader } from '../../../dataset/description.js'
import type { Field } from '../../../dataset/sample.js'
import { scanSamples } from '../../measure/scan-samples.js'
import { valueText } from '../../preview/value-text.js'
import { BatchscopeError } from '../../../errors/errors.js'
import { namedAsIdentifier, type IdentifierSearch } from './content.js'

const MOST_ROWS = 100_000
const MOST_CELLS = 500_000
/** A row that was copied whole repeats its identifier. */
const DISTINCT_IDENTIFIERS = 0.8
const DISTINCT_ROWS = 0.5

/** For each split, the text of these fields in its first rows. */
async function readRows({ descriptions }: IdentifierSearch, fields: Field[]): Promise<string[][][]> {
  const splits: string[][][] = []
  for (const description of descriptions) {
    const reader = await openReader(description)
    const rows: string[][] = []
    const count = Math.min(description.length, MOST_ROWS, Math.ceil(MOST_CELLS / fields.length))
    await scanSamples(reader, count, fields, (_index, values) => {
      rows.push(
        values.map((value, at) =>
          value instanceof BatchscopeError ? '' : valueText(value, fields[at], 200).slice(0, 200),
        ),
      )
    }).finally(() => reader.close?.())
    splits.push(rows)
  }
  return splits
}

function distinctShare(splits: string[][]): number {
  const distinct = splits.reduce((count, texts) => count + new Set(texts).size, 0)
  return distinct / splits.reduce((count, texts) => count + texts.length, 0)
}

/** Whether the values count up through the splits, as row numbers do even after the rows were shuffled and split. */
function counts(splits: string[][]): boolean {
  const isRun = (texts: string[]): boolean =>
    texts
      .map(Number)
      .sort((a, b) => a - b)
      .every((value, at, sorted) => value === sorted[0] + at)
  return splits.flat().length > 4 && (splits.every(isRun) || isRun(splits.flat()))
}

/**
 * The columns that only tell rows apart. A name is not enough, since `user_id` repeats and so is data.
 * Nor is a column one where the others cannot tell the rows apart, as with a file's name beside its size.
 */
export default async function findIdentifiers(search: IdentifierSearch): Promise<string[]> {
  const { candidates, fields } = search
  const cells = await readRows(search, candidates)
  const identifiers = candidates.filter(({ name }, at) => {
    const values = cells.map((rows) => rows.map((row) => row[at]))
    return namedAsIdentifier(name) ? distinctShare(values) >= DISTINCT_IDENTIFIERS : counts(values)
  })
  const names = identifiers.map(({ name }) => name)
  const others = fields.filter(({ name }) => !names.includes(name))
  if (names.length === 0 || others.length === 0) return []
  if (others.some(({ kind }) => kind === 'tensor' || kind === 'bytes')) return names
  const rest = (await readRows(search, others)).map((rows) => rows.map((row) => row.join('\0')))
  return distinctShare(rest) >= DISTINCT_ROWS ? names : []
}
