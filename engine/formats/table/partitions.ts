import { unescape } from 'node:querystring'
import type { Field, Value } from '../../dataset/sample.js'
import { scalarField } from './layout.js'

const HIVE_NULL = '__HIVE_DEFAULT_PARTITION__'

/** The columns that Hive-style folders such as `year=2024/` give to a file. */
export function partitionsOf(key: string): Map<string, string | null> {
  const pairs = [...key.matchAll(/(?<=^|\/)([^/=]+)=([^/]*)\//g)]
  return new Map(pairs.map(([, name, value]) => [unescape(name), value === HIVE_NULL ? null : unescape(value)]))
}

export function partitionField(name: string, keys: readonly string[]): Field {
  const whole = keys.every((key) => /^(0|-?[1-9]\d{0,17})$/.test(partitionsOf(key).get(name) ?? '0'))
  return scalarField(name, whole ? 'int64' : 'string')
}

export function partitionValue(key: string, { name, kind }: Field): Value {
  const text = partitionsOf(key).get(name) ?? null
  return text !== null && kind === 'number' ? BigInt(text) : text
}
