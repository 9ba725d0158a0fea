import { createHash } from 'node:crypto'
import { asRecord } from '../../dataset/dataset.js'
import { DEFAULT_DECODE } from '../../dataset/default-decode.js'
import type { Field, Normalisation, Sample, Value } from '../../dataset/sample.js'
import { isRecord } from '../../dataset/user-module.js'
import { askHost } from '../../hosted/client.js'
import { fieldsOf } from '../../hosted/fields.js'
import type { OpenCode, PythonBatch } from '../../hosted/types.js'
import { fromPython, unwrapped, type Box } from '../../hosted/values.js'
import { previewValue } from '../../inspect/preview/preview.js'
import { pack } from '../../loader/memory/packing.js'
import { Tensor } from '../../tensor/tensor.js'
import { COLUMNS_PER_PAGE, type BatchSummary, type SampleCell, type ShownBatch } from '../calls/batches.js'
import type { ShownStep } from '../calls/code.js'
import { entriesOf } from '../batches/entries.js'
import saveBatch from '../batches/save-task.js'
import summarise from '../batches/summary-task.js'

export interface DrawSetup {
  code: OpenCode
  fields: Field[]
}

interface Place {
  epoch: number
  number: number
}

export interface DrawJobs {
  batch: {
    input: Place & { first: number; count: number; firstColumn?: number; side: number }
    output: Pick<ShownBatch, 'size' | 'samples' | 'columns' | keyof BatchSummary> | null
  }
  save: { input: Place & { file: string }; output: void }
  epoch: { input: { index: number; epoch: number; side: number }; output: SampleCell[] }
  steps: { input: { index: number; epoch: number; side: number }; output: ShownStep[] }
}

type Job = { [Name in keyof DrawJobs]: { job: Name } & DrawJobs[Name]['input'] }[keyof DrawJobs]

/** Enough rows to tell what a column is. */
const ROWS_SEEN = 8

/** Held, so that paging through it and saving it use the very values that were shown. */
let held: (Place & { batch: PythonBatch | null }) | undefined

async function batchAt({ epoch, number }: Place, { address }: OpenCode): Promise<PythonBatch | null> {
  if (held?.epoch !== epoch || held.number !== number)
    held = { epoch, number, batch: await askHost(address, 'batch', { epoch, number }) }
  return held.batch
}

/** A collate_fn that hands back its list of samples is shown field by field, as any other. */
function entriesIn({ value, indices, batched }: PythonBatch, fields: Field[]): Sample {
  const batch = fromPython(value)
  if (batched && Array.isArray(batch) && batch.length === indices.length && batch.length !== fields.length) {
    const samples = batch.map(asRecord)
    const names = fields.map(({ name }) => name)
    if (samples.every((sample) => String(Object.keys(sample)) === String(names)))
      return Object.fromEntries(names.map((name) => [name, samples.map((sample) => sample[name])]))
  }
  return asRecord(batch)
}

/** An entry that does not have a row for each sample is shown whole. */
function rowOf(entry: Value, row: number, size: number): Value {
  if (Array.isArray(entry)) return entry.length === size ? entry[row] : entry
  return entry instanceof Tensor && entry.shape[0] === size ? entry.row(row) : entry
}

/** A collate_fn that does not stack leaves every tensor in a list, where the usual checksum would see none. */
function checksumOf(entries: Sample): string {
  const hash = createHash('sha256')
  const add = (value: unknown): void => {
    if (value instanceof Tensor) hash.update(value.bytes)
    else if (Array.isArray(value)) value.forEach(add)
    else if (isRecord(value)) for (const name of Object.keys(value).sort()) add(value[name])
  }
  add(entries)
  return hash.digest('hex').slice(0, 8)
}

function flat(value: Value): Sample {
  return Object.fromEntries(entriesOf(asRecord(value)))
}

function fieldsFor(samples: Sample[], known: Field[], normalisations: Normalisation[]): Field[] {
  const classes = known.flatMap(({ name, classes }) =>
    classes ? [[name, classes] as const, ['', classes] as const] : [],
  )
  return fieldsOf(samples, { classes: Object.fromEntries(classes), normalisations })
}

function cellsOf(sample: Sample, fields: Field[], side: number, boxes: Box[]): SampleCell[] {
  return fields.map((field) => ({
    name: field.name,
    preview: previewValue(unwrapped(sample[field.name] ?? null), field, { decode: DEFAULT_DECODE, side, boxes }),
  }))
}

/** Whether the batch's picture is still the size of the sample's, which its boxes were measured on. */
function keepsSize(drawn: Field[], own: Field[]): boolean {
  const [after, before] = [drawn, own].map((fields) => fields.find(({ kind }) => kind === 'image')?.shape)
  return before?.every((size, axis) => size === after?.[axis] || size === null || after?.[axis] === null) ?? false
}

async function drawBatch(job: DrawJobs['batch']['input'], setup: DrawSetup): Promise<DrawJobs['batch']['output']> {
  const batch = await batchAt(job, setup.code)
  if (!batch) return null
  const entries = entriesIn(batch, setup.fields)
  const size = batch.indices.length
  const sampleAt = (row: number): Sample =>
    flat(
      Object.fromEntries(
        [...entriesOf(entries)].map(([name, all]) => [name, batch.batched ? rowOf(all, row, size) : all]),
      ),
    )
  const seen = Array.from({ length: Math.min(size, ROWS_SEEN) }, (_, row) => sampleAt(row))
  const fields = fieldsFor(seen, setup.fields, setup.code.normalisations)
  const firstColumn = (job.firstColumn ?? 0) < fields.length ? (job.firstColumn ?? 0) : 0
  const columns = job.firstColumn === undefined ? fields : fields.slice(firstColumn, firstColumn + COLUMNS_PER_PAGE)
  const first = job.first < size ? job.first : 0
  const samples = batch.indices.slice(first, first + job.count).map((index, offset) => {
    const row = first + offset
    const boxes = keepsSize(fields, setup.fields) ? batch.boxes[row] : []
    return { row, index, key: '', cells: cellsOf(sampleAt(row), columns, job.side, boxes) }
  })
  const summary = summarise(pack(entries, (bytes) => bytes))
  return {
    ...summary,
    checksum: checksumOf(entries),
    size,
    samples,
    columns: { first: firstColumn, total: fields.length },
  }
}

async function drawSteps({ index, epoch, side }: DrawJobs['steps']['input'], setup: DrawSetup): Promise<ShownStep[]> {
  const normalisations: Normalisation[] = []
  return (await askHost(setup.code.address, 'steps', { index, epoch })).map(({ name, value, boxes, normalisation }) => {
    if (normalisation) normalisations.unshift(normalisation)
    const sample = flat(fromPython(value))
    return { name, cells: cellsOf(sample, fieldsOf([sample], { normalisations }), side, boxes) }
  })
}

/** Fetches from the user's Python and draws, off the main thread. */
export default async function draw(job: Job, _report: unknown, setup: DrawSetup): Promise<unknown> {
  if (job.job === 'batch') return drawBatch(job, setup)
  if (job.job === 'steps') return drawSteps(job, setup)
  if (job.job === 'epoch') {
    const { value, boxes } = await askHost(setup.code.address, 'sample', { index: job.index, epoch: job.epoch })
    const sample = flat(fromPython(value))
    return cellsOf(sample, fieldsFor([sample], setup.fields, setup.code.normalisations), job.side, boxes)
  }
  const entries = entriesIn((await batchAt(job, setup.code))!, setup.fields)
  return saveBatch({ batch: pack(entries, (bytes) => bytes), jsonFields: [], file: job.file })
}
