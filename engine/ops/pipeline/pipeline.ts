import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { Generator } from '../../sampling/generator.js'
import { sampleSeed } from '../../sampling/seed.js'
import { asPicture, type OpContext, type Working } from './op.js'
import { opFor } from '../index.js'
import type { Picture, Step } from '../picture/picture.js'
import type { FieldPlan } from './plan.js'
import { endsAt, sizeOf, stepsToFollow, type Trail } from './trail.js'

/** One sample's generator and trails. It is reused from sample to sample. */
export class SampleContext implements OpContext {
  index = 0
  epoch = 0
  field = ''
  readonly trails = new Map<string, Trail>()
  private repeat = 0
  private readonly generator = new Generator(0)
  private seeded = false

  constructor(private readonly seed: number) {}

  begin(epoch: number, index: number, repeat: number): void {
    this.epoch = epoch
    this.index = index
    this.repeat = repeat
    this.seeded = false
    if (this.trails.size > 0) this.trails.clear()
  }

  /** Seeded on first use, which a pipeline with no random op never pays for. */
  get random(): Generator {
    if (!this.seeded) this.generator.reseed(sampleSeed(this.seed, this.epoch, this.index, this.repeat))
    this.seeded = true
    return this.generator
  }

  move(picture: Picture, step: Step): Picture {
    const trail = this.trails.get(this.field)
    if (trail && !endsAt(trail, picture)) trail.broken = true
    trail?.steps.push(step)
    return picture.withStep(step)
  }

  follow(picture: Picture, leader: string): Picture {
    return stepsToFollow(picture, this.trails.get(leader), leader).reduce(
      (moved, step) => this.move(moved, step),
      picture,
    )
  }
}

type Stage = (value: Working, context: SampleContext) => Working | Promise<Working>

/** Runs one field's ops. It stays synchronous unless an op is not, since a `Picture` must not wait. */
export class FieldPipeline {
  private constructor(
    readonly plan: FieldPlan,
    private readonly stages: { name: string; apply: Stage }[],
  ) {}

  static async create(plan: FieldPlan): Promise<FieldPipeline> {
    const stages: FieldPipeline['stages'] = []
    const { follows } = plan
    if (follows !== undefined) {
      stages.push({ name: 'follow', apply: (value, context) => context.follow(asPicture(value), follows) })
    }
    for (const { config, input } of plan.ops)
      stages.push({ name: config.op, apply: await opFor(config).create(config, input) })
    return new FieldPipeline(plan, stages)
  }

  /** Hands the result to `finish` in the same tick as the last op. */
  run(value: Working, context: SampleContext, finish: (result: Working) => void): void | Promise<void> {
    context.field = this.plan.input.name
    const size = sizeOf(value)
    if (size) context.trails.set(context.field, { width: size.width, height: size.height, steps: [], broken: false })
    return this.runFrom(0, value, context, finish)
  }

  private runFrom(
    first: number,
    value: Working,
    context: SampleContext,
    finish: (result: Working) => void,
  ): void | Promise<void> {
    for (let at = first; at < this.stages.length; at++) {
      const { name, apply } = this.stages[at]
      let result: ReturnType<Stage>
      try {
        result = apply(value, context)
      } catch (error) {
        throw failure(name, error)
      }
      if (result instanceof Promise) {
        return result.then(
          (settled) => this.runFrom(at + 1, settled, context, finish),
          (error: unknown) => Promise.reject(failure(name, error)),
        )
      }
      value = result
    }
    const trail = context.trails.get(context.field)
    if (trail && !endsAt(trail, sizeOf(value))) trail.broken = true
    finish(value)
  }
}

function failure(op: string, error: unknown): BatchscopeError {
  return new BatchscopeError('TRANSFORM_FAILED', `${op}: ${messageOf(error)}`, {}, { cause: error })
}
