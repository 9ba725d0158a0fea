import type { RawSample } from '../../dataset/sample.js'
import { SampleContext } from '../../ops/pipeline/context.js'
import type { Working } from '../../ops/pipeline/op.js'
import { FieldPipeline } from '../../ops/pipeline/pipeline.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { isSequence } from '../../ops/text/plan.js'
import type { Sequence } from '../../ops/text/sequence.js'
import type { TokenNote } from '../../ops/text/types.js'
import { Tensor } from '../../tensor/tensor.js'

export interface SampleTokens extends TokenNote {
  ids: Tensor
  labels?: Tensor
}

/** Runs one field's ops outside a loader, as its first epoch would. It takes one sample at a time. */
export class TokenReader {
  /** The stored fields that a sample must have. */
  readonly names: string[]
  private readonly context: SampleContext

  private constructor(
    private readonly pipeline: FieldPipeline,
    seed: number,
  ) {
    const { input } = pipeline.plan
    this.names = [...new Set([input, ...(input.columns ?? [])].flatMap(({ name, isMade }) => (isMade ? [] : name)))]
    this.context = new SampleContext(seed)
  }

  static async create(plan: FieldPlan, seed: number): Promise<TokenReader> {
    return new TokenReader(await FieldPipeline.create(plan), seed)
  }

  async tokensOf(sample: RawSample, index: number): Promise<SampleTokens> {
    const { context, pipeline } = this
    const { input, output } = pipeline.plan
    context.begin(0, index, 0)
    context.sample = sample
    let result: unknown
    await pipeline.run((sample[input.name] ?? null) as Working, context, (value) => (result = value))
    const note = context.tokens ?? { cut: 0, cutAt: 0 }
    if (isSequence(output)) return { ids: (result as Sequence).input_ids, labels: (result as Sequence).labels, ...note }
    return { ids: result instanceof Tensor ? (result as Tensor) : Tensor.zeros('int64', [0]), ...note }
  }
}
