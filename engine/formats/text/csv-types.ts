import type { ColumnTypeName } from '../../dataset/table-options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { plural } from '../../errors/wording.js'
import { isDType, isFloat } from '../../tensor/dtype.js'
import type { IndexContext } from '../format.js'
import { scalarField, type DecimalMark, type StoredColumn } from '../table/layout.js'
import { columnsInUse, missingIn, settingFor } from '../table/plan.js'
import { Cell, isNumeric, MISSING_MARKERS, type CellKind } from './csv-cell.js'
import type { CellTally, CsvIndex } from './csv-scan.js'

type NumberType = { dtype: 'int64' | 'uint64' | 'float64'; decimal: DecimalMark; note?: string }
/** Why a column cannot be numbers, and what would make it so. `unclear` stops the dataset from opening. */
type Obstacle = { cause: string; fix: string; unclear?: boolean }

/** What the table as a whole says about its numbers. */
interface Habits {
  delimiter: string
  chosen?: DecimalMark
  /** The marks that its columns of numbers show beyond doubt. */
  shown: Set<DecimalMark>
  /** Whether any number with a comma could not be a list. */
  commaProved: boolean
}

const TEXT: CellKind[] = [Cell.text, Cell.decorated, Cell.bool]
const WIDE: CellKind[] = [Cell.huge, Cell.unsigned, Cell.wide, Cell.wideNegative]
const PROOF: Record<DecimalMark, CellKind[]> = {
  '.': [Cell.pointFraction, Cell.pointWhole, Cell.paddedFraction],
  ',': [Cell.commaFraction, Cell.commaWhole, Cell.commaOrList],
}
const SET_DECIMAL = 'Set "dataset.decimal" to "," or ".", or make the column "text" in "dataset.types".'

function exampleOf({ examples }: CellTally, kinds: CellKind[]): string | undefined {
  return kinds.map((kind) => examples[kind]).find(Boolean)
}

function countOf({ counts }: CellTally, test: (kind: CellKind) => boolean): number {
  return counts.reduce((sum, count, kind) => sum + (test(kind as CellKind) ? count : 0), 0)
}

function marksIn(tally: CellTally): DecimalMark[] {
  return (['.', ','] as const).filter((mark) => exampleOf(tally, PROOF[mark]))
}

function mergeTallies(indexes: CsvIndex[]): Map<string, CellTally> {
  const merged = new Map<string, CellTally>()
  for (const { dialect, tallies } of indexes) {
    dialect.names.forEach((name, at) => {
      if (name === null) return
      const { counts, examples } = tallies[at]
      const before = merged.get(name)
      merged.set(name, {
        counts: counts.map((count, kind) => count + (before?.counts[kind] ?? 0)),
        examples: counts.map((_, kind) => before?.examples[kind] ?? examples[kind]),
      })
    })
  }
  return merged
}

function decimalMark(tally: CellTally, { delimiter, chosen, shown, commaProved }: Habits): DecimalMark | Obstacle {
  const own = marksIn(tally)
  const [point, comma] = [exampleOf(tally, PROOF['.']), exampleOf(tally, PROOF[','])]
  if (point && comma) return { cause: `it has both ${point} and ${comma}`, fix: 'Use one decimal mark throughout.' }
  if (chosen) {
    if (own.length === 0 || own[0] === chosen) return chosen
    return { cause: `${point ?? comma} does not fit the decimal mark "${chosen}"`, fix: 'Change "dataset.decimal".' }
  }
  // Outside semicolon files, "1,2" is as likely to be a list as a fraction.
  if (comma && delimiter !== ';' && (shown.has('.') || delimiter === ',' || !commaProved)) {
    return { cause: `${comma} could be a fraction or a list`, fix: SET_DECIMAL, unclear: !shown.has('.') }
  }
  if (own.length > 0) return own[0]
  if (shown.has('.') && delimiter !== ';') return '.'
  if (shown.size === 1 && delimiter !== ',') return [...shown][0]
  const doubtful = exampleOf(tally, [Cell.commaOrThousands, ...(delimiter === ';' ? [Cell.pointOrThousands] : [])])
  return doubtful ? { cause: `${doubtful} could be a fraction or thousands`, fix: SET_DECIMAL, unclear: true } : '.'
}

function numberType(tally: CellTally, habits: Habits, asked: ColumnTypeName | undefined): NumberType | Obstacle {
  const text = exampleOf(tally, TEXT)
  if (text)
    return {
      cause: `${text} is not a number`,
      fix: 'Mend it, list it in "dataset.missing", or set "dataset.header" if it is a name.',
    }
  const decimal = decimalMark(tally, habits)
  if (typeof decimal !== 'string') return decimal
  const [asFraction, asThousands] =
    decimal === '.' ? [Cell.pointOrThousands, Cell.commaOrThousands] : [Cell.commaOrThousands, Cell.pointOrThousands]
  const fraction = exampleOf(tally, [
    Cell.float,
    Cell.pointFraction,
    Cell.commaFraction,
    Cell.commaOrList,
    asFraction,
    Cell.paddedFraction,
  ])
  const guessed = exampleOf(tally, [asThousands])
  const note = habits.chosen || !guessed ? undefined : `${guessed} is read with "${decimal}" as the decimal mark`
  if (isDType(asked) && isFloat(asked)) return { dtype: 'float64', decimal, note }
  const unsigned = exampleOf(tally, [Cell.unsigned])
  const negative = exampleOf(tally, [Cell.negative, Cell.wideNegative])
  const wide = exampleOf(tally, WIDE)
  if (wide && (fraction || exampleOf(tally, [Cell.huge]) || (unsigned && negative))) {
    return {
      cause: `no numeric type holds ${wide} and the rest exactly`,
      fix: 'To round them, make it "float64" in "dataset.types".',
    }
  }
  return { dtype: fraction ? 'float64' : unsigned ? 'uint64' : 'int64', decimal, note }
}

function resolveColumn(
  name: string,
  tally: CellTally,
  habits: Habits,
  context: IndexContext,
  used: boolean,
): StoredColumn {
  const { types, classes } = context.options
  const missing = missingIn(context.options, name)
  const asked = settingFor(types, name)
  const warn = used ? context.warn : (): void => undefined
  const trimmed = asked === 'label' || asked === 'image' || asked === 'audio'
  const text = { field: scalarField(name, 'string'), missing, trimmed }
  const typedMissing = [...MISSING_MARKERS, ...missing]
  if (asked && asked !== 'label' && !isDType(asked)) return text
  const numbers = countOf(tally, isNumeric)
  const others = countOf(tally, (kind) => TEXT.includes(kind))
  if (others > 0 && numbers === 0 && others === tally.counts[Cell.bool]) {
    return { field: scalarField(name, 'bool'), missing: typedMissing }
  }
  const wantsNumbers = isDType(asked) && asked !== 'bool'
  if (asked === 'bool' && others > 0) return { ...text, missing: typedMissing }
  const padded = exampleOf(tally, [Cell.padded, Cell.paddedFraction])
  const type = wantsNumbers || (numbers > 0 && !padded) ? numberType(tally, habits, asked) : undefined
  if (type && 'dtype' in type) {
    if (type.note) warn(`In column "${name}", ${type.note}. If that is wrong, set "dataset.decimal".`)
    return { field: scalarField(name, type.dtype), missing: typedMissing, decimal: type.decimal }
  }
  if (type && (wantsNumbers || (type.unclear && used && !asked))) {
    const code = type.unclear ? 'FORMAT_AMBIGUOUS' : 'DTYPE_MISMATCH'
    throw new BatchscopeError(code, `Cannot read column "${name}" as numbers: ${type.cause}.\n${type.fix}`, {
      field: name,
    })
  }
  const { [Cell.marker]: markers, [Cell.decorated]: decorated, [Cell.text]: words } = tally.counts
  if (asked === 'label' && markers > 0 && used && !classes) {
    throw new BatchscopeError(
      'FORMAT_AMBIGUOUS',
      `Cannot number the classes of column "${name}": ${tally.examples[Cell.marker]} could be a class or a missing label.\n` +
        'List it in "dataset.missing", or list every class in "dataset.classes".',
      { field: name },
    )
  }
  if (!asked && type && numbers >= others) warn(`Column "${name}" is read as text: ${type.cause}. ${type.fix}`)
  else if (!asked && decorated > words) {
    warn(
      `Column "${name}" is read as text: ${tally.examples[Cell.decorated]} is not a plain number. ` +
        'To get numbers, remove units and signs from its cells.',
    )
  } else if (markers > 0) {
    warn(
      `Column "${name}" is text, so it keeps ${plural(markers, 'cell')} like ${tally.examples[Cell.marker]}. ` +
        'If that means a missing value, list it in "dataset.missing".',
    )
  }
  return text
}

/** One type for each column, from every cell of every split. */
export function resolveColumns(indexes: CsvIndex[], context: IndexContext): Map<string, StoredColumn> {
  const { decimal: chosen, types } = context.options
  const tallies = [...mergeTallies(indexes)]
  const numeric = tallies.filter(
    ([name, tally]) => !exampleOf(tally, [...TEXT, Cell.paddedFraction]) && settingFor(types, name) !== 'text',
  )
  const shown = new Set(numeric.flatMap(([, tally]) => marksIn(tally)))
  const commaProved = numeric.some(([, tally]) => exampleOf(tally, [Cell.commaFraction, Cell.commaWhole]))
  const habits = { delimiter: indexes[0].dialect.delimiter, chosen, shown, commaProved }
  const inUse = columnsInUse(context.options)
  return new Map(tallies.map(([name, tally]) => [name, resolveColumn(name, tally, habits, context, inUse(name))]))
}
