import type { Format } from '../format.js'

const TABLES = ['csv', 'jsonl', 'json', 'parquet', 'arrow']

export function isTable(format: Format | undefined): boolean {
  return format !== undefined && TABLES.includes(format.name)
}
