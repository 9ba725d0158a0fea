import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { fingerprintOf } from './column-reader.js'
import { Dataset } from './dataset.js'
import { openReader, type DatasetDescription, type SampleReader } from './description.js'
import type { Field } from './sample.js'

function refuse(problem: string, fix: string): BatchscopeError {
  return new BatchscopeError('USAGE', `Cannot concatenate the datasets: ${problem}.\n${fix}`)
}

function joinField(first: Field, other: Field): Field {
  const { name } = first
  if (first.classes && other.classes && JSON.stringify(first.classes) !== JSON.stringify(other.classes)) {
    throw refuse(
      `the classes of "${name}" differ, so one label would mean two things`,
      'Open each with the same "classes".',
    )
  }
  if (first.kind === 'any' || other.kind === 'any') return { name, kind: 'any', dtype: null, shape: [] }
  const describe = ({ kind, dtype, shape }: Field): string =>
    `${kind === 'label' ? 'number' : kind} (${dtype}, ${shape.length} axes)`
  if (describe(first) !== describe(other)) {
    throw refuse(
      `"${name}" is ${describe(first)} in one and ${describe(other)} in another`,
      'Give the field one kind, dtype and rank.',
    )
  }
  if (Boolean(first.mask) !== Boolean(other.mask)) {
    throw refuse(`"${name}" is a mask in one and a picture in another`, 'Give the field one meaning.')
  }
  if (JSON.stringify(first.colours) !== JSON.stringify(other.colours)) {
    throw refuse(`the colours of "${name}" have different class ids`, 'Open each with the same "maskColors".')
  }
  if (first.sampleRate && other.sampleRate && first.sampleRate !== other.sampleRate) {
    throw refuse(
      `"${name}" is ${first.sampleRate} Hz in one and ${other.sampleRate} Hz in another`,
      'Save the clips at one rate.',
    )
  }
  return {
    ...first,
    ...(other.upright && { upright: other.upright }),
    shape: first.shape.map((size, axis) => (size === other.shape[axis] ? size : null)),
  }
}

function joinFields(fields: Field[], others: Field[]): Field[] {
  const [names, otherNames] = [fields, others].map((list) => list.map(({ name }) => name).sort())
  if (JSON.stringify(names) !== JSON.stringify(otherNames)) {
    throw refuse(
      `one has the fields ${listOf(names, 20)}, and another ${listOf(otherNames, 20)}`,
      'Give them the same fields.',
    )
  }
  return fields.map((field) =>
    joinField(
      field,
      others.find(({ name }) => name === field.name)!,
    ),
  )
}

/** The samples of each dataset, one after another. They must have the same fields. Nothing is copied. */
export function concat(datasets: readonly Dataset[]): Dataset {
  const parts = datasets.map((dataset) => dataset.describe()).filter(({ length }) => length > 0)
  const description: DatasetDescription = {
    reader: import.meta.url,
    state: parts,
    length: parts.reduce((sum, { length }) => sum + length, 0),
    fields: parts.length > 0 ? parts.map(({ fields }) => fields).reduce(joinFields) : [],
    fingerprint: fingerprintOf(
      parts.map(({ fingerprint }) => fingerprint),
      [],
    ),
    digest: fingerprintOf(
      parts.map(({ digest, fingerprint }) => digest ?? fingerprint),
      [],
    ),
    catalogs: parts.flatMap(({ catalogs }) => catalogs ?? []),
  }
  return new Dataset(description, datasets.find(({ decoder }) => decoder)?.decoder)
}

export async function createReader(parts: DatasetDescription[]): Promise<SampleReader> {
  const readers = await Promise.all(parts.map(openReader))
  const within = <Result>(index: number, use: (reader: SampleReader, index: number) => Result): Result => {
    let part = 0
    while (index >= parts[part].length) index -= parts[part++].length
    return use(readers[part], index)
  }
  return {
    read: (index, fields) => within(index, (reader, own) => reader.read(own, fields)),
    extents: (index, fields) => within(index, (reader, own) => reader.extents?.(own, fields) ?? []),
    key: (index) => within(index, (reader, own) => reader.key(own)),
    close: () => readers.forEach((reader) => reader.close?.()),
  }
}
