import type { SampleReader } from './description.js'
import type { RawValue } from './sample.js'
import { rethrowUnlessSampleFault, toBatchscopeError, type BatchscopeError } from '../errors/errors.js'

/** Reads one sample's fields, in order. A field that is damaged gives its error, and spares the others. */
export async function readFields(
  reader: SampleReader,
  index: number,
  fields: readonly string[],
): Promise<(RawValue | BatchscopeError)[]> {
  try {
    const sample = await reader.read(index, fields)
    return fields.map((field) => sample[field] ?? null)
  } catch (error) {
    rethrowUnlessSampleFault(error)
    if (fields.length === 1) return [toBatchscopeError(error)]
    const values: (RawValue | BatchscopeError)[] = []
    for (const field of fields) values.push(...(await readFields(reader, index, [field])))
    return values
  }
}
