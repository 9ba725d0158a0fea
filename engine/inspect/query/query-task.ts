import type { DecodeConfig } from '../../dataset/options.js'
import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { throttled } from '../../runtime/throttled.js'
import { sharedArray } from '../../runtime/memory.js'
import type { Progress } from '../../runtime/task.js'
import { identity } from '../../sampling/generator.js'
import { fieldNamed, measuresOf } from '../measure/field-measures.js'
import { isObjectFilter, objectTest } from '../objects/object-filter.js'
import { inRange, sampleTest, type SampleTest } from './filters.js'
import { compareValues, emptyColumn, exactValue, findColumn, setValue, type MeasureColumn } from './measure-column.js'
import { measureValue } from '../measure/measure-value.js'
import type { Filter, Measure, Query, Sort } from './query-types.js'
import { scanSamples, type Visitor } from '../measure/scan-samples.js'
import { orderKey } from './text-order.js'
import { valueText } from '../preview/value-text.js'

export interface QueryInput {
  description: DatasetDescription
  decode: DecodeConfig
  query: Query
  /** The split's columns that are known already. */
  columns: MeasureColumn[]
}

export interface QueryOutput {
  indices: Uint32Array
  /** The columns that had to be measured. */
  columns: MeasureColumn[]
}

/** Text is sorted by this much of its start, so that the keys of millions of documents fit in memory. */
const SORTED_CHARACTERS = 200

class QueryRun {
  readonly measured: MeasureColumn[] = []

  constructor(
    private readonly input: QueryInput,
    private readonly reader: SampleReader,
    private readonly report: (progress: Progress) => void,
  ) {}

  async filter(indices: Uint32Array, filter: Filter): Promise<Uint32Array> {
    if (filter.kind === 'class') {
      const { values } = await this.column(filter.field, 'value')
      const labels = new Set(filter.labels)
      return keep(indices, (index) => labels.has(values[index]))
    }
    if (filter.kind === 'range' && filter.measure !== 'elements' && filter.measure !== 'size') {
      const column = await this.column(filter.field, filter.measure)
      return keep(indices, (index) => inRange(exactValue(column, index), filter))
    }
    const { description, decode } = this.input
    return this.passing(indices, sampleTest(filter, description.fields, decode)!)
  }

  async passing(indices: Uint32Array, test: SampleTest): Promise<Uint32Array> {
    const passed = new Uint8Array(this.input.description.length)
    const visit: Visitor = (index, values) => {
      passed[index] = Number(test.passes(values, () => this.reader.key(index)))
    }
    await this.scan('Filtering', test.fields, indices, visit, test.decodesClips)
    return keep(indices, (index) => passed[index] === 1)
  }

  async sort(indices: Uint32Array, { field, measure, descending }: Sort): Promise<Uint32Array> {
    const { present, compare } = measure ? await this.numberOrder(field, measure) : await this.textOrder(field, indices)
    const sign = descending ? -1 : 1
    const absent = indices.filter((index) => !present(index))
    const count = keep(indices, present).sort((a, b) => sign * compare(a, b) || a - b).length
    indices.set(absent, count)
    return indices
  }

  private async numberOrder(field: string, measure: Measure): Promise<Order> {
    const column = await this.column(field, measure)
    return { present: (index) => !Number.isNaN(column.values[index]), compare: (a, b) => compareValues(column, a, b) }
  }

  private async textOrder(name: string, indices: Uint32Array): Promise<Order> {
    const { fields, length } = this.input.description
    const field = fieldNamed(fields, name)
    const texts = new Array<string | null>(length).fill(null)
    await this.scan('Sorting', [field], indices, (index, [value]) => {
      if (value === null || value instanceof BatchscopeError) return
      const text = orderKey(valueText(value, field, SORTED_CHARACTERS), field)
      // A slice alone would keep the whole text alive.
      texts[index] = text.length > SORTED_CHARACTERS ? structuredClone(text.slice(0, SORTED_CHARACTERS)) : text
    })
    return {
      present: (index) => texts[index] !== null,
      compare: (a, b) => (texts[a] === texts[b] ? 0 : texts[a]! < texts[b]! ? -1 : 1),
    }
  }

  private async column(name: string, measure: Measure): Promise<MeasureColumn> {
    const { description, decode, columns: cached } = this.input
    const known = findColumn([...cached, ...this.measured], name, measure)
    if (known) return known
    const field = fieldNamed(description.fields, name)
    const columns = [...new Set([measure, ...measuresOf(field)])].map((each) =>
      emptyColumn(name, each, description.length),
    )
    await this.scan(`Measuring ${name}`, [field], undefined, (index, [value]) => {
      if (value instanceof BatchscopeError) return
      try {
        const measured = measureValue(value, field, decode)
        for (const column of columns) setValue(column, index, measured[column.measure])
      } catch (error) {
        rethrowUnlessSampleFault(error)
        // A file with an unreadable header has no size: it matches no range, and sorts last.
      }
    })
    this.measured.push(...columns)
    return columns[0]
  }

  private scan(
    label: string,
    fields: Field[],
    indices: Uint32Array | undefined,
    visit: Visitor,
    decodesClips = false,
  ): Promise<void> {
    const { length } = this.input.description
    const onTick = (done: number): void => this.report({ label, done, total: indices?.length ?? length })
    return scanSamples(this.reader, length, fields, visit, { indices, decodesClips, onTick })
  }
}

interface Order {
  present: (index: number) => boolean
  compare: (a: number, b: number) => number
}

/** Filters in place. */
function keep(indices: Uint32Array, passes: (index: number) => boolean): Uint32Array {
  let count = 0
  for (const index of indices) if (passes(index)) indices[count++] = index
  return indices.subarray(0, count)
}

export default async function queryTask(input: QueryInput, report: (progress: Progress) => void): Promise<QueryOutput> {
  const { description, query } = input
  const reader = await openReader(description)
  const run = new QueryRun(input, reader, throttled(150, report))
  try {
    let indices = identity(description.length)
    const onObjects = query.filters.filter((filter) => isObjectFilter(filter, description.fields))
    if (onObjects.length > 0) indices = await run.passing(indices, objectTest(onObjects, description.fields))
    for (const filter of query.filters) if (!onObjects.includes(filter)) indices = await run.filter(indices, filter)
    if (query.sort) indices = await run.sort(indices, query.sort)
    return { indices: sharedArray(Uint32Array, indices), columns: run.measured }
  } finally {
    reader.close?.()
  }
}
