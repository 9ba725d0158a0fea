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

function composed(text: string): string {
  return /[^ -~]/.test(text) ? text.normalize() : text
}

/** A bigint is far slower to write than the same number. */
function numeral(value: number | bigint | boolean): string {
  return String(typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value)
}

/** A label counts by its name, since its number depends on the other classes. A missing value is ''. */
function textOf(value: RawValue | BatchscopeError, { classes }: Field): string {
  if (typeof value === 'string') return composed(value.trim())
  if (typeof value !== 'object') return composed(classes?.[Number(value)] ?? numeral(value))
  if (value === null || value instanceof BatchscopeError) return ''
  if (value instanceof Tensor) return value.data.join()
  return value instanceof Uint8Array ? Buffer.from(value).toString('latin1') : castText(value)
}

/** Visits each sample's values as text. One that cannot be read is missing here, and fails when it is loaded. */
export async function visitValues(
  { description, indices, report }: Reading,
  fields: Field[],
  visit: (values: readonly string[], key: () => string) => void,
): Promise<void> {
  const reader = await openReader(description)
  const names = fields.map(({ name }) => name)
  const texts = names.map(() => '')
  let index = 0
  const key = (): string => reader.key(index)
  try {
    for (let done = 0; done < indices.length; done++) {
      if (done % 1024 === 0) report({ label: 'Dividing train', done, total: indices.length })
      index = indices[done]
      try {
        // Most rows are at hand, and waiting for each would double the time.
        const read = names.length > 0 ? reader.read(index, names) : {}
        const sample: RawSample = read instanceof Promise ? await read : read
        for (let at = 0; at < names.length; at++) texts[at] = textOf(sample[names[at]] ?? null, fields[at])
      } catch {
        const values = await readFields(reader, index, names)
        values.forEach((value, at) => (texts[at] = textOf(value, fields[at])))
      }
      visit(texts, key)
    }
  } finally {
    reader.close?.()
  }
}
