import { openReader } from '../../dataset/description.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { OpenCode } from '../../hosted/types.js'
import { ThreadPool } from '../../runtime/task.js'
import type { BatchSample, Position, ShownBatch } from '../calls/batches.js'
import type { ShownStep } from '../calls/code.js'
import type { OpenDataset } from '../workspace/workspace.js'
import type { DrawJobs, DrawSetup } from './draw-task.js'

const DRAW_TASK = new URL('./draw-task.js', import.meta.url)

function ownSamplerError(): BatchscopeError {
  return new BatchscopeError('USAGE', 'Python code has its own sampler.\nWatch a run of it to see its ranks.')
}

/** Stands in for `BatchViewer`, with the batches of the user's own sampler and collate_fn. */
export class CodeViewer {
  private readonly drawing: ThreadPool<DrawSetup>
  private saving: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly dataset: OpenDataset,
    private readonly code: OpenCode,
  ) {
    this.drawing = new ThreadPool(1, { setup: { code, fields: dataset.description.fields } })
  }

  /** Of a stream with no length, those that its known samples make. */
  private get batches(): number {
    const { batches, batchSize, dropLast } = this.code.loader
    return batches ?? (dropLast ? Math.floor : Math.ceil)(this.dataset.description.length / (batchSize ?? 1))
  }

  async show(
    { epoch, batch }: Position,
    page: Omit<DrawJobs['batch']['input'], 'epoch' | 'number'>,
  ): Promise<ShownBatch | null> {
    const { batches } = this
    if (batches === 0) return null
    const number = Math.min(batch, batches - 1)
    const drawn = await this.draw('batch', { ...page, epoch, number })
    if (!drawn) return null
    const reader = await openReader(this.dataset.description)
    const samples = drawn.samples.map((sample) => ({ ...sample, key: reader.key(sample.index) }))
    return { ...drawn, samples, number, batches, skipped: [], warnings: [] }
  }

  async acrossEpochs(index: number, epochs: number[], side: number): Promise<BatchSample[]> {
    const samples: BatchSample[] = []
    for (const epoch of epochs)
      samples.push({ row: 0, index, key: '', cells: await this.draw('epoch', { index, epoch, side }) })
    return samples
  }

  steps(input: DrawJobs['steps']['input']): Promise<ShownStep[]> {
    return this.draw('steps', input)
  }

  save({ epoch, batch }: Position, file: string): Promise<void> {
    const saved = this.draw('save', { epoch, number: Math.min(batch, this.batches - 1), file })
    this.saving = saved.catch(() => undefined)
    return saved
  }

  ranks(): never {
    throw ownSamplerError()
  }

  classMix(): never {
    throw ownSamplerError()
  }

  cropped(): never {
    throw new BatchscopeError(
      'USAGE',
      'Python code gives its samples already transformed.\nOpen their files to compare.',
    )
  }

  async close(): Promise<void> {
    await this.saving
    await this.drawing.close()
  }

  private draw<Name extends keyof DrawJobs>(
    job: Name,
    input: DrawJobs[Name]['input'],
  ): Promise<DrawJobs[Name]['output']> {
    return this.drawing.run(DRAW_TASK, { job, ...input })
  }
}
