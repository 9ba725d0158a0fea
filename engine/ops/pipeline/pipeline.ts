import { BatchscopeError, messageOf, toBatchscopeError, type ErrorCode } from '../../errors/errors.js'
import type { Size } from '../../media/raster.js'
import type { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import type { SampleContext } from './context.js'
import type { Working } from './op.js'
import type { FieldPlan } from './plan.js'
import { stagesOf, type Stage } from './stages.js'
import { endsAt, regionOf, sizeOf, type Planned } from './trail.js'

/** Runs one field's ops. It stays synchronous unless an op is not, since a `Picture` must not wait. */
export class FieldPipeline {
  /** How many stages at its start only move pixels. */
  private readonly movers: number

  private constructor(
    readonly plan: FieldPlan,
    private readonly stages: Stage[],
  ) {
    const other = stages.findIndex(({ onlyMoves }) => !onlyMoves)
    this.movers = other < 0 ? stages.length : other
  }

  static async create(plan: FieldPlan): Promise<FieldPipeline> {
    return new FieldPipeline(plan, await stagesOf(plan))
  }

  /** Hands the result to `finish` in the same tick as the last op. */
  run(value: Working, context: SampleContext, finish: (result: Working) => void): void | Promise<void> {
    this.begin(sizeOf(value), context)
    return this.runFrom(0, value, context, finish)
  }

  /** Runs the leading ops that only move pixels, on an image that is not decoded yet. */
  planOn(size: Size, context: SampleContext): Planned {
    this.begin(size, context)
    let outline: Working = Picture.outline(size)
    for (const stage of this.stages.slice(0, this.movers)) outline = attempt(stage, outline, context) as Working
    return regionOf(context.trails.get(context.field)!)
  }

  /** Goes on from `planOn`, with a picture of the planned region. */
  runPlanned(
    region: Picture,
    { steps }: Planned,
    context: SampleContext,
    finish: (result: Working) => void,
  ): void | Promise<void> {
    const moved = steps.reduce((picture, step) => picture.withStep(step), region)
    return this.runFrom(this.movers, moved, context, finish)
  }

  private begin(size: Size | undefined, context: SampleContext): void {
    const { input, boxes } = this.plan
    context.field = input.name
    context.realShape = context.tokens = undefined
    if (size)
      context.trails.set(context.field, {
        width: size.width,
        height: size.height,
        steps: [],
        makers: [],
        broken: false,
        boxes: boxes === undefined ? undefined : (context.sample[boxes] as Tensor<'float32'>).data,
      })
  }

  private runFrom(
    first: number,
    value: Working,
    context: SampleContext,
    finish: (result: Working) => void,
  ): void | Promise<void> {
    for (let at = first; at < this.stages.length; at++) {
      const stage = this.stages[at]
      const result = attempt(stage, value, context)
      if (result instanceof Promise) {
        return result.then(
          (settled) => this.runFrom(at + 1, settled, context, finish),
          (error: unknown) => Promise.reject(failure(stage.name, error)),
        )
      }
      value = result
    }
    const trail = context.trails.get(context.field)
    if (trail && !endsAt(trail, sizeOf(value))) trail.broken = true
    finish(value)
  }
}

const NO_FAULT_OF_THE_SAMPLE: ErrorCode[] = ['CONFIG_INVALID', 'MACHINE_FAULT', 'MEMORY_LIMIT', 'DISK_FULL']

function failure(op: string, error: unknown): BatchscopeError {
  const { code, message } = toBatchscopeError(error)
  return NO_FAULT_OF_THE_SAMPLE.includes(code)
    ? new BatchscopeError(code, `${op}: ${message}`, {}, { cause: error })
    : new BatchscopeError('TRANSFORM_FAILED', `${op}: ${messageOf(error)}`, {}, { cause: error })
}

function attempt({ name, apply }: Stage, value: Working, context: SampleContext): ReturnType<Stage['apply']> {
  try {
    return apply(value, context)
  } catch (error) {
    throw failure(name, error)
  }
}
