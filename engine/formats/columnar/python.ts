import { dictionary, type Code, type PythonValue } from '../../codegen/literals.js'
import { bound, unsupported } from '../../codegen/python-code.js'
import type { PythonForm } from '../python-form.js'
import type { TableColumn, TableFile, TableLayout } from '../table/layout.js'
import { neededColumns, pythonTable } from '../table/python.js'
import { childTypes, type ColumnType } from './column-type.js'
import type { ColumnarState } from './columnar-reader.js'

function holdsInt96(type: ColumnType): boolean {
  return (type.kind === 'timestamp' && type.width === 12) || childTypes(type).some(holdsInt96)
}

/** Refuses a column that pyarrow cannot read as the engine does. */
function checkForPyarrow({ shards, origins }: ColumnarState, at: number, name: string): void {
  const fix = 'Leave it out of "dataset.fields"'
  shards.forEach(({ columns }, file) => {
    const origin = origins[file][at]
    if (typeof origin !== 'number') return
    if (columns.filter((other) => other.name === columns[origin].name).length > 1) {
      throw unsupported(`"${name}", one of several columns with one name`, fix)
    }
    if (childTypes(columns[origin].type).some(holdsInt96)) {
      throw unsupported(`"${name}", which has INT96 times inside a list or a struct`, fix)
    }
  })
}

function storedSteps({ field }: TableColumn): Code[] {
  return [bound(field.kind === 'number' ? 'arrow_tables.arrow_number' : 'arrow_tables.arrow_value')]
}

/** `readerFor` gives the Python function that reads each file of a split of so many bytes. */
export function columnarPython(readerFor: (bytes: number) => Code): PythonForm {
  return ({ description, fields }) => {
    const state = description.state as ColumnarState & { table: TableLayout }
    const { table, origins } = state
    const read = readerFor(table.files.reduce((sum, { size }) => sum + size, 0))
    const inFiles = table.columns.filter((_, at) => origins.every((own) => typeof own[at] === 'number'))
    const columns = neededColumns(table, fields, inFiles)
    const positions = columns.map((column) => table.columns.indexOf(column))
    for (const at of positions) checkForPyarrow(state, at, table.fields[at].name)
    const fileReader = (file: TableFile): Code => {
      const own = origins[table.files.indexOf(file)]
      const constants = positions.flatMap((at) =>
        typeof own[at] === 'number' ? [] : [[table.fields[at].name, own[at].constant as PythonValue] as const],
      )
      return constants.length > 0
        ? bound('arrow_tables.read_partition', { read, constants: dictionary(constants) })
        : read
    }
    return pythonTable(table, columns, fields, { fileReader, storedSteps })
  }
}
