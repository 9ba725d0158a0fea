import { Code, dictionary, type PythonValue } from '../../codegen/literals.js'
import { bound, unless } from '../../codegen/python-code.js'
import type { TextEncoding } from '../../dataset/table-options.js'
import type { PythonForm } from '../python-form.js'
import { tableLayoutOf, type TableColumn, type TableFile } from '../table/layout.js'
import { partitionValue } from '../table/partitions.js'
import { neededColumns, pythonTable } from '../table/python.js'
import { MISSING_MARKERS } from './csv-cell.js'

/** On the web these names mean Windows's code pages. In Python they mean the older standards. */
const PYTHON_CODECS: Partial<Record<TextEncoding, string>> = { shift_jis: 'cp932', big5: 'cp950', 'euc-kr': 'cp949' }

function fileReader({ encoding: name = 'utf-8', dialect }: TableFile): Code {
  const encoding = unless(PYTHON_CODECS[name] ?? name, 'utf-8')
  if (!dialect) return bound('text_tables.read_jsonl', { encoding })
  return bound('text_tables.read_csv', {
    names: dialect.names,
    encoding,
    delimiter: unless(dialect.delimiter, ','),
    skip_lines: unless(dialect.dataLine - 1, 1),
    footer: unless(dialect.skipFooter, 0),
    quotes: unless(dialect.quotes, true),
    trim: unless(dialect.trim, false),
    skip_like: dialect.skippedHeader,
  })
}

function csvSteps({ field: { kind, dtype }, missing = [], decimal, trimmed = false }: TableColumn): Code[] {
  if (kind === 'text') {
    const settings = { markers: unless(missing, []), trim: unless(trimmed, false) }
    return missing.length > 0 || trimmed ? [bound('text_tables.text_cell', settings)] : []
  }
  const markers = missing.filter((marker) => !MISSING_MARKERS.includes(marker))
  return [
    bound('text_tables.parse_cell', {
      kind: new Code(dtype === 'bool' ? 'bool' : dtype === 'float64' ? 'float' : 'int'),
      decimal: unless(decimal, '.'),
      markers: unless(markers, []),
    }),
  ]
}

function jsonlSteps({ missing = [] }: TableColumn): Code[] {
  return missing.length > 0 ? [bound('text_tables.unless_missing', { markers: missing })] : []
}

export const python: PythonForm = ({ description, fields }) => {
  const table = tableLayoutOf(description)!
  const cellSteps = table.files[0].dialect ? csvSteps : jsonlSteps
  const columns = neededColumns(
    table,
    fields,
    table.columns.filter(({ inFolders }) => !inFolders),
  )
  const partitions = columns.filter(({ inFolders }) => inFolders)
  return pythonTable(table, columns, fields, {
    storedSteps: (column) => (column.inFolders ? [] : cellSteps(column)),
    fileReader(file) {
      if (partitions.length === 0) return fileReader(file)
      const constants = partitions.map(
        ({ field }) => [field.name, partitionValue(file.key, field) as PythonValue] as const,
      )
      return bound('text_tables.read_partition', { read: fileReader(file), constants: dictionary(constants) })
    },
  })
}
