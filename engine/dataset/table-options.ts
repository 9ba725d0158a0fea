import { z } from 'zod'

export const COLUMN_TYPES = [
  'text',
  'label',
  'bool',
  'uint8',
  'int8',
  'int16',
  'int32',
  'int64',
  'uint64',
  'float32',
  'float64',
  'json',
  'image',
  'audio',
] as const

export type ColumnTypeName = (typeof COLUMN_TYPES)[number]

/** Names of the WHATWG Encoding Standard. */
export const TEXT_ENCODINGS = [
  'utf-8',
  'utf-16le',
  'utf-16be',
  'windows-1252',
  'windows-1250',
  'windows-1251',
  'windows-1254',
  'macintosh',
  'shift_jis',
  'gb18030',
  'big5',
  'euc-kr',
] as const

export type TextEncoding = (typeof TEXT_ENCODINGS)[number]

/** zod's own record drops the key `__proto__`, which a column may be named. */
const NamedRecord = z.core.$constructor<z.ZodRecord>('NamedRecord', (schema, definition) => {
  z.ZodRecord.init(schema, definition)
  const parseOthers = schema._zod.parse.bind(schema._zod)
  schema._zod.parse = (payload, context) => {
    const own = Object.getOwnPropertyDescriptor(Object(payload.value), '__proto__')
    const result = parseOthers(payload, context) as z.core.ParsePayload<object>
    if (!own) return result
    const { value, issues } = definition.valueType._zod.run(
      { value: own.value as unknown, issues: [] },
      context,
    ) as typeof result
    result.issues.push(...z.core.util.prefixIssues('__proto__', issues))
    result.value = { ...result.value, ['__proto__']: value }
    return result
  }
})

/** An object whose keys are the names of columns, fields or classes. */
export function namedRecord<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return new NamedRecord(z.record(z.string(), value).def) as z.ZodRecord<z.ZodString, Value>
}

/** The `dataset` keys that concern tables. Those that describe a text file are worked out when left unset. */
export const tableOptions = {
  types: namedRecord(z.enum(COLUMN_TYPES))
    .optional()
    .describe('Column types that replace the inferred ones. "image" and "audio" read paths or file bytes.'),
  features: namedRecord(z.array(z.string()).min(1))
    .optional()
    .describe('New float32 fields, each gathered from numeric columns.'),
  fill: namedRecord(z.union([z.number(), z.string(), z.boolean()]))
    .optional()
    .describe('The value that stands in for a missing one, by column.'),
  encoding: z.enum(TEXT_ENCODINGS).optional().describe('The character encoding of CSV, TSV and JSON Lines files.'),
  delimiter: z
    .string()
    .refine((text) => /^[\t !#-~]$/.test(text), 'must be one ASCII character other than a quote, such as ";" or "\\t"')
    .optional()
    .describe('The character between the cells of a CSV row.'),
  decimal: z.enum(['.', ',']).optional().describe('The decimal mark of CSV numbers. The other mark groups thousands.'),
  header: z
    .union([z.int().min(1), z.literal(false)])
    .optional()
    .describe('The CSV line that names the columns, counted from 1, or false when none does.'),
  skipRows: z.int().min(0).optional().describe('CSV rows to leave out below the header, such as a row of units.'),
  skipFooter: z.int().min(0).max(1000).optional().describe('CSV rows to leave out at the end, such as totals.'),
  repeatedHeaders: z.enum(['skip', 'keep']).optional().describe('What to do with CSV rows that repeat the header.'),
  missing: z
    .union([z.array(z.string()), namedRecord(z.array(z.string()))])
    .optional()
    .describe('More CSV cells and JSON strings that mean a missing value: for all columns, or for each by name.'),
  quotes: z.boolean().optional().describe('False when double quotes in a CSV file are ordinary characters.'),
  trim: z
    .boolean()
    .optional()
    .describe('Whether unquoted CSV text loses the spaces around it. Unset, it does if the header is padded.'),
}
