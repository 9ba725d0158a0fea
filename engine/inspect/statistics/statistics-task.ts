import type { DecodeConfig } from '../../dataset/options.js'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { throttled } from '../../runtime/throttled.js'
import type { Progress } from '../../runtime/task.js'
import { classBalance } from './class-balance.js'
import { fieldNamed, hasElements } from '../measure/field-measures.js'
import { holdsClasses } from '../objects/object-fields.js'
import { PositionTally } from '../objects/position-tally.js'
import { FieldTally } from './field-tally.js'
import type { MeasureColumn } from '../query/measure-column.js'
import { scanSamples, spreadIndices, type Visitor } from '../measure/scan-samples.js'
import type { ClassBalance, FieldStatistics } from './statistics-types.js'

export interface StatisticsInput {
  splits: Record<string, DatasetDescription>
  split: string
  decode: DecodeConfig
  /** Shared with the owner: while it is above 0, the work waits. */
  holds: Int32Array
}

/** What has changed since the last update. */
export interface StatisticsUpdate {
  progress: Progress
  balance?: ClassBalance
  fields?: FieldStatistics[]
  /** Finished columns, which save filters a scan of their own. */
  columns?: MeasureColumn[]
}

/** Bounds the columns of one pass, so a very wide table takes several. */
const PASS_BYTES = 128 * 2 ** 20
/** A screen of previews is several holds in quick succession, and the window then needs time to draw it. */
const RESUME_AFTER_MS = 200
const PROGRESS_MS = 200
const PARTIAL_RESULT_MS = 1000

const isSlow = (field: Field): boolean => hasElements(field) && !field.objects

/** The fields to read together. Those that need decoding come last and alone, so that they delay no others. */
function passesOver({ fields, length }: DatasetDescription): Field[][] {
  const light = fields.filter((field) => !isSlow(field) && field.objects?.holds !== 'masks')
  const width = Math.max(1, Math.floor(PASS_BYTES / (8 * Math.max(1, length))))
  const groups = Array.from({ length: Math.ceil(light.length / width) }, (_, at) =>
    light.slice(at * width, (at + 1) * width),
  )
  return [...groups, ...fields.filter(isSlow).map((field) => [field])]
}

function waitWhileHeld(holds: Int32Array): void {
  for (let count; (count = Atomics.load(holds, 0)) > 0;) {
    Atomics.wait(holds, 0, count)
    // A hold that comes and goes meanwhile wakes this, and the pause starts again.
    while (Atomics.wait(holds, 0, 0, RESUME_AFTER_MS) === 'ok');
  }
}

export default async function statisticsTask(
  { splits, split, decode, holds }: StatisticsInput,
  report: (update: StatisticsUpdate) => void,
): Promise<void> {
  const description = splits[split]
  const { length } = description
  const reportProgress = throttled(PROGRESS_MS, (progress: Progress) => report({ progress }))
  const tick = (progress: Progress): void => {
    waitWhileHeld(holds)
    reportProgress(progress)
  }
  for (const field of description.fields.filter(holdsClasses)) {
    const label = 'Counting classes'
    const balance = await classBalance(splits, field, (done, total) => tick({ label, done, total }))
    report({ progress: { label, done: length, total: length }, balance })
  }
  const reader = await openReader(description)

  /** Needs the size of each image, and so comes after the figures that boxes give alone. */
  async function placeBoxes(boxes: Field, image: Field, known: FieldStatistics): Promise<void> {
    const tally = new PositionTally(boxes, image, decode)
    const progress = (done: number): Progress => ({ label: `Placing ${boxes.name}`, done, total: length })
    const send = (done: number): void =>
      report({ progress: progress(done), fields: [{ ...known, positions: tally.positions }] })
    const sendPartial = throttled(PARTIAL_RESULT_MS, send)
    await scanSamples(reader, length, [boxes, image], (_index, values) => tally.add(values[0], values[1]), {
      indices: spreadIndices(description),
      onTick(done) {
        tick(progress(done))
        sendPartial(done)
      },
    })
    send(length)
  }

  for (const fields of passesOver(description)) {
    const label = fields.length === 1 ? `Measuring ${fields[0].name}` : 'Measuring fields'
    const tallies = fields.map((field) => new FieldTally(field, length, decode))
    const summaries = (done: number): StatisticsUpdate => ({
      progress: { label, done, total: length },
      fields: tallies.map((tally) => tally.summary()),
    })
    const reportPartial = throttled(PARTIAL_RESULT_MS, (done: number) => report(summaries(done)))
    const slow = isSlow(fields[0])
    const visit: Visitor = (index, values) => tallies.forEach((tally, at) => tally.add(index, values[at]))
    await scanSamples(reader, length, fields, visit, {
      decodesClips: true,
      indices: slow ? spreadIndices(description) : undefined,
      onTick(done) {
        tick({ label, done, total: length })
        if (slow) reportPartial(done)
      },
    })
    report({ ...summaries(length), columns: tallies.flatMap(({ columns }) => columns) })
    for (const [at, field] of fields.entries()) {
      if (field.objects?.holds === 'boxes')
        await placeBoxes(field, fieldNamed(description.fields, field.objects.of), tallies[at].summary())
    }
  }
  reader.close?.()
}
