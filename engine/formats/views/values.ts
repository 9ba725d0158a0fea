import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { readFields } from '../../dataset/read-fields.js'
import type { Field, RawSample, RawValue } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import type { Progress } from '../../runtime/task.js'
import { Tensor } from '../../tensor/tensor.js'
import { castText } from '../table/cast.js'
import { invalidSetting } from '../table/plan.js'
import { digitsChecksum, textChecksum } from './checksum.js'

export type ReadValue = RawValue | BatchscopeError

export interface Reading {
  description: DatasetDescription
  /** The samples to read, ascending. */
  indices: Uint32Array
  report: (update: Progress) => void
}

/** The field that `setting` names. */
export function fieldFor(setting: string, name: string, { fields }: DatasetDescription): Field {
  const field = fields.find((candidate) => candidate.name === name)
  if (!field) {
    const names = fields.map((candidate) => candidate.name)
    throw invalidSetting(setting, `names "${name}", and train has no such field.\n${suggest(name, names)}`)
  }
  if (field.kind !== 'image' && field.kind !== 'audio') return field
  throw invalidSetting(setting, `names "${name}", which holds ${field.kind}.\nName a field of labels, numbers or text.`)
}

function composed(text: string): string {
  return /[^ -~]/.test(text) ? text.normalize() : text
}

const wide = new BigInt64Array(1)
const halves = new Int32Array(wide.buffer)

/** The value, if it is a whole number from 0 below 2³¹, and else -1. `Number` is far slower on a bigint. */
function smallWhole(value: ReadValue): number {
  if (typeof value === 'number') return value === (value | 0) && value >= 0 ? value | 0 : -1
  if (typeof value !== 'bigint' || value < 0n || value > 0x7fffffffn) return -1
  wide[0] = value
  return halves[0] | halves[1]
}

/** A label counts by its name, since its number depends on the other classes. A missing value is ''. */
export function textOf(value: ReadValue, { classes }: Field): string {
  if (typeof value === 'string') return composed(value.trim())
  if (typeof value !== 'object') {
    const name = classes?.[Number(value)]
    if (name !== undefined) return composed(name)
    const whole = smallWhole(value)
    return String(whole < 0 ? value : whole)
  }
  if (value === null || value instanceof BatchscopeError) return ''
  if (value instanceof Tensor) return value.data.join()
  return value instanceof Uint8Array ? Buffer.from(value).toString('latin1') : castText(value)
}

/** The CRC-32 of a value's text. */
export function checksumOf(value: ReadValue, field: Field): number {
  const whole = field.classes ? -1 : smallWhole(value)
  return whole < 0 ? textChecksum(textOf(value, field)) : digitsChecksum(whole)
}

/** Visits each sample's values. One that cannot be read counts as missing here, and fails when it is loaded. */
export async function visitValues(
  { description, indices, report }: Reading,
  fields: Field[],
  visit: (values: readonly ReadValue[], key: () => string) => void,
): Promise<void> {
  const reader = await openReader(description)
  const names = fields.map(({ name }) => name)
  const valuesIn = (sample: RawSample): RawValue[] => names.map((name) => sample[name] ?? null)
  const readSample = (index: number): RawValue[] | Promise<RawValue[]> => {
    const read = reader.read(index, names)
    return read instanceof Promise ? read.then(valuesIn) : valuesIn(read)
  }
  const valuesAt = names.length > 0 ? (reader.valuesOf?.(names) ?? readSample) : () => []
  let index = 0
  const key = (): string => reader.key(index)
  try {
    for (let done = 0; done < indices.length; done++) {
      if (done % 1024 === 0) report({ label: 'Dividing train', done, total: indices.length })
      index = indices[done]
      let values: ReadValue[]
      try {
        // Most rows are at hand, and waiting for each would double the time.
        const read = valuesAt(index)
        values = Array.isArray(read) ? read : await read
      } catch {
        values = await readFields(reader, index, names)
      }
      visit(values, key)
    }
  } finally {
    reader.close?.()
  }
}
