import type { Format } from './format.js'
import { FORMATS } from './registry.js'

export const METADATA = /(^|\/)metadata\.(csv|jsonl|parquet)$/

export function baseName(key: string): string {
  return key.slice(key.lastIndexOf('/') + 1)
}

export function formatClaiming(key: string): Format | undefined {
  const name = baseName(key)
  return FORMATS.find(({ claims }) => claims.test(name))
}
