import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { readFields } from '../../dataset/read-fields.js'
import type { Field, RawSample, RawValue } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import type { Progress } from '../../runtime/task.js'
import { Tensor } from '../../tensor/tensor.js'
import { castText } from '../table/cast.js'
import { invalidSetting } from '../table/plan.js'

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

/** A label counts by its name, since its number depends on the other classes. A missing value is ''. */
function textOf(value: RawValue | BatchscopeError, { classes }: Field): string {
  if (value === null || value instanceof BatchscopeError) return ''
  if (typeof value === 'string') return value.trim().normalize()
  if (typeof value !== 'object') return classes?.[Number(value)]?.normalize() ?? String(value)
  if (value instanceof Tensor) return value.data.join()
  return value instanceof Uint8Array ? Buffer.from(value).toString('latin1') : castText(value)
}

/** Visits each sample's values as text. One that cannot be read is missing here, and fails when it is loaded. */
export async function visitValues(
  { description, indices, report }: Reading,
  fields: Field[],
  visit: (values: string[], key: () => string) => void,
): Promise<void> {
  const reader = await openReader(description)
  const names = fields.map(({ name }) => name)
  let index = 0
  const key = (): string => reader.key(index)
  try {
    for (let done = 0; done < indices.length; done++) {
      if (done % 1024 === 0) report({ label: 'Dividing train', done, total: indices.length })
      index = indices[done]
      let values: (RawValue | BatchscopeError)[]
      try {
        // Most rows are at hand, and waiting for each would double the time.
        const read = names.length > 0 ? reader.read(index, names) : {}
        const sample: RawSample = read instanceof Promise ? await read : read
        values = names.map((name) => sample[name] ?? null)
      } catch {
        values = await readFields(reader, index, names)
      }
      visit(
        values.map((value, at) => textOf(value, fields[at])),
        key,
      )
    }
  } finally {
    reader.close?.()
  }
}
