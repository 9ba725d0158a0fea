import type { Shape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { host } from '../host/host.js'
import type { Affine } from '../kernels/render.js'
import { followObjects } from '../objects/follow.js'
import { Picture } from '../picture/picture.js'
import { opFor } from '../registry.js'
import type { SampleContext } from './context.js'
import { asPicture, GIVE } from './given.js'
import { nestingOf } from './nesting.js'
import { misfit, type Working } from './op.js'
import type { FieldPlan, PlannedOp } from './plan.js'
import { sizeOf, soundTrail, stepsToFollow } from './trail.js'

export interface Stage {
  /** Names it in errors. */
  name: string
  /** Whether it needs only a picture's size, and changes it only through the context's `move`. */
  onlyMoves?: boolean
  apply: (value: Working, context: SampleContext) => Working | Promise<Working>
}

/** Undefined for an op that is not linear. */
export function affineOf({ config, input }: PlannedOp, channels: number): Affine | undefined {
  return opFor(config).affine?.(config, { ...input, dtype: 'uint8' }, channels)
}

function holdsLevels(value: Working): boolean {
  return value instanceof Picture ? value.hasLevels : value instanceof Tensor && value.dtype === 'uint8'
}

async function opStage(planned: PlannedOp, mover: number): Promise<Stage> {
  const { config, input } = planned
  const op = opFor(config)
  const [apply, give] = [await op.create(config, input, host), GIVE[op.takes]]
  const fuses = op.affine && input.kind === 'image'
  // A missing number is left to the collator, which makes it NaN or an error by its last dtype.
  const passesMissing = op.takes === 'numbers' && input.kind === 'number'
  const affines: Affine[] = []
  const { inside } = nestingOf(config)
  return {
    name: config.op,
    onlyMoves: op.takes === 'nothing' || ((op.geometry ?? op.needsBoxes) !== undefined && !op.spoilsMasks),
    apply(value, context) {
      if (inside !== undefined && !context.passed.has(inside)) return value
      if (value === null && passesMissing) return null
      if (fuses && holdsLevels(value)) {
        const picture = asPicture(value)
        return picture.withAffine((affines[picture.channels] ??= affineOf(planned, picture.channels)!))
      }
      context.mover = mover
      return apply(give(value), context)
    },
  }
}

function followStage(plan: FieldPlan, leader: string): Stage {
  const { input, isMask } = plan
  if (input.objects) return { name: 'follow', apply: (value, context) => followObjects(value, leader, plan, context) }
  return {
    name: 'follow',
    onlyMoves: true,
    apply(value, context) {
      // An undeclared field that has a mask's name may turn out to hold a number or a sequence.
      if (isMask && input.opaque && !sizeOf(value)) return value
      const picture = asPicture(value)
      const steps = stepsToFollow(picture, soundTrail(context.trails.get(leader), leader), leader, plan)
      return steps.reduce((moved, step) => context.move(moved, step), picture)
    },
  }
}

function apartStage(name: string, leader: string): Stage {
  return {
    name: 'follow',
    onlyMoves: true,
    apply(value, { trails }) {
      const [own, other] = [sizeOf(value), trails.get(leader)]
      if (!own || own.width !== other?.width || own.height !== other.height) return value
      const key = JSON.stringify(name)
      throw misfit(
        `it is as large as "${leader}", which is cropped or flipped at random.\n` +
          `Set "follow": { ${key}: ${JSON.stringify(leader)} }, or { ${key}: null } if it is independent.`,
      )
    },
  }
}

function shapeOf(value: Working): readonly number[] {
  return value instanceof Tensor || value instanceof Picture ? value.shape : []
}

/** Keeps the context's `realShape` true through a stage. Only an op that pads or trims may change a padded axis. */
function trackingPadding({ name, apply }: Stage, axes: number[], pads: boolean): Stage {
  return {
    name,
    apply(value, context) {
      const before = shapeOf(value)
      const note = (result: Working): Working => {
        const after = shapeOf(result)
        const kept =
          after.length === before.length && (pads || axes.every((axis) => after.at(axis) === before.at(axis)))
        if (!kept) {
          throw misfit(
            `it changed the shape of a padded value, so its real length is lost.\nPut it before the op that pads.`,
          )
        }
        const real = context.realShape ?? before
        context.realShape = after.map((size, axis) =>
          pads || size === before[axis] ? Math.min(size, real[axis]) : size,
        )
        return result
      }
      const result = apply(value, context)
      return result instanceof Promise ? result.then(note) : note(result)
    },
  }
}

/** The same for an op that changes the time scale, and says how. */
function rescalingPadding({ name, apply }: Stage, rescale: (real: Shape) => Shape): Stage {
  return {
    name,
    apply(value, context) {
      context.realShape = rescale(context.realShape ?? shapeOf(value))
      return apply(value, context)
    },
  }
}

/** Everything that one field's value goes through, in order. */
export async function stagesOf(plan: FieldPlan): Promise<Stage[]> {
  const { input, ops, output, follows, apartFrom, tracksPadding } = plan
  const stages: Stage[] = []
  if (follows !== undefined) stages.push(followStage(plan, follows))
  if (apartFrom !== undefined) stages.push(apartStage(input.name, apartFrom))
  let movers = 0
  for (const [at, planned] of ops.entries()) {
    const stage = await opStage(planned, opFor(planned.config).geometry ? movers++ : movers)
    const axes = (ops[at + 1]?.input ?? output).paddedAlong
    const pads = axes?.length !== planned.input.paddedAlong?.length
    const rescale = opFor(planned.config).realShape?.(planned.config, planned.input)
    if (!tracksPadding || !axes) stages.push(stage)
    else stages.push(rescale ? rescalingPadding(stage, rescale) : trackingPadding(stage, axes, pads))
  }
  return stages
}
