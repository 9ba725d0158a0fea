import { call, type Code } from '../../codegen/literals.js'
import { bound, pythonPath, torchDtype, unless, unsupported } from '../../codegen/python-code.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { asWritten, nestingOf } from '../../ops/pipeline/nesting.js'
import type { OutputField, TorchForm } from '../../ops/pipeline/op.js'
import { torchFill } from '../../ops/pipeline/parameters.js'
import type { FieldPlan, PlannedOp } from '../../ops/pipeline/plan.js'
import { opFor, type OpConfig } from '../../ops/registry.js'
import { isDType, isFloat } from '../../tensor/dtype.js'
import { decodingStep } from './decoding.js'

export interface StepContext {
  plans: readonly FieldPlan[]
  decode: DecodeConfig
  place: (file: string) => string
}

function holdsFloats({ dtype }: OutputField): boolean {
  return isDType(dtype) && isFloat(dtype)
}

/** Only a float can show a missing number in a batch, and a cast to any other dtype on the way would lose it. */
function missingIsNaN({ input, ops, output }: FieldPlan): boolean {
  return input.kind === 'number' && [...ops.slice(1).map((op) => op.input), output].every(holdsFloats)
}

/** A step that runs only if the `randomApply` around its op has passed. One of those sees to that itself. */
function gated(config: OpConfig, op: Code): Code {
  const { gate, inside } = nestingOf(config)
  return inside === undefined || gate !== undefined ? op : bound('chance.when', { gate: inside, op })
}

/** One field's steps. It converts between a Pillow image, on which the engine's ops are modelled, and a tensor. */
class Steps {
  readonly list: Code[] = []
  /** `planes` is an `[H, W]` tensor with a channel axis put in front, which torchvision needs. */
  private form: 'pillow' | 'planes' | 'own' = 'own'
  private flat = false

  constructor(private readonly context: StepContext) {}

  start(plan: FieldPlan, decoded: boolean): void {
    const field = plan.input
    if (field.kind === 'audio' || (field.kind === 'image' && !decoded)) {
      const { step, pillow } = decodingStep(plan, this.context.decode)
      this.list.push(step)
      if (pillow) this.form = 'pillow'
    } else if (isDType(field.dtype) && !(plan.ops.length > 0 && opFor(plan.ops[0].config).makes)) {
      this.list.push(
        bound('ops.to_tensor', { dtype: torchDtype(field.dtype), missing_as_nan: unless(missingIsNaN(plan), false) }),
      )
    }
  }

  /** Puts the value in the form that an op takes, and returns the op's code. `led` is the leader's op that it replays. */
  prepare({ config, input }: PlannedOp, led?: OpConfig): Code {
    const follows = led !== undefined
    const op = opFor(config)
    const formOf = (given: OpConfig): TorchForm => {
      const form = op.torch(asWritten(given), input, (file) => pythonPath(this.context.place(file)))
      return follows ? { ...form, code: form.onlyMoving ?? form.code } : form
    }
    const { on, code } = formOf(config)
    this.convert(on, input)
    if (this.flat && op.output?.(config, input).shape.length === 3) this.flat = false
    if (!op.geometry || this.form === 'pillow' || (op.spoilsMasks && !follows)) return code
    // On tensors, torchvision picks and blends other pixels than Pillow does, and lacks some integer dtypes.
    const isNearest = input.objects !== undefined || ('interpolation' in config && config.interpolation === 'nearest')
    if (!isNearest && !op.warps) return holdsFloats(input) ? code : bound('images.through_floats', { op: code })
    const unfilled =
      'fill' in config ? { op: formOf({ ...config, fill: 0 }).code, fill: torchFill(config, input) } : { op: code }
    const blends = led && 'interpolation' in led && led.interpolation !== 'nearest'
    if (input.objects && blends && !op.warps) return bound('images.move_masks', unfilled)
    return bound(isNearest ? 'images.pick_pixels' : 'images.warp_planes', unfilled)
  }

  convert(to: TorchForm['on'], { dtype, shape }: OutputField): void {
    if (to === 'any') return
    const from = this.form
    if (from === 'own') this.flat = shape.length === 2
    const fitsPillow = dtype === 'uint8' && (this.flat || shape[0] === 1 || shape[0] === 3)
    if (to === 'image' && (from === 'pillow' || fitsPillow)) {
      if (from !== 'pillow') this.list.push(call('transforms.ToPILImage'))
      this.form = 'pillow'
      return
    }
    if (from === 'pillow') this.list.push(call(to === 'unit planes' ? 'transforms.ToTensor' : 'transforms.PILToTensor'))
    else if (to === 'unit planes') this.list.push(call('transforms.ConvertImageDtype', [torchDtype('float32')]))
    this.form = to === 'value' ? 'own' : 'planes'
    if (this.flat && (from === 'own') !== (this.form === 'own')) {
      this.list.push(bound(from === 'own' ? 'ops.add_channel' : 'ops.drop_channel'))
    }
  }
}

/** How a field of objects follows its image. Masks have been moved by then, as any mask is. */
function objectSteps({ input }: FieldPlan, of: string, plans: readonly FieldPlan[]): Code[] {
  const objects = input.objects!
  const image = plans.find((plan) => plan.input.name === of)!
  if (image.follows !== undefined) throw unsupported(`objects in "${of}", which follows another field`, 'Let it lead')
  if (objects.holds === 'keypoints') return [bound('objects.follow_keypoints', { of, swaps: objects.swaps })]
  if (objects.holds !== 'boxes') return image.boxes === undefined ? [] : [bound('objects.keep', { of })]
  return [bound('objects.follow_boxes', { of, new_format: unless(objects.format.toUpperCase(), 'XYXY') })]
}

/** What a field goes through from the reader to the collator. `decoded` says that the reader gives images as arrays. */
export function fieldSteps(plan: FieldPlan, decoded: boolean, context: StepContext): Code[] {
  const { input, follows, apartFrom, replays, ops, output } = plan
  const steps = new Steps(context)
  const { list } = steps
  steps.start(plan, decoded)
  if (apartFrom !== undefined) list.push(bound('images.keep_apart', { leader: apartFrom }))
  const leader = context.plans.find((other) => other.input.name === follows)
  const leading = leader?.ops.filter(({ config }) => opFor(config).geometry) ?? []
  replays.forEach((config, step) => {
    const op = steps.prepare({ config, input }, leading[step]?.config ?? config)
    list.push(gated(config, bound('images.follow', { op, leader: follows, step })))
  })
  if (input.objects && follows !== undefined) list.push(...objectSteps(plan, follows, context.plans))
  const others = context.plans.filter((other) => (other.follows ?? other.apartFrom) === input.name)
  const leads = others.some((other) => !other.input.objects || other.isMask)
  const hasObjects = others.some((other) => other.input.objects)
  let movers = 0
  let paddedFrom: number | undefined
  ops.forEach((planned, at) => {
    const op = steps.prepare(planned)
    if (plan.tracksPadding && (ops[at + 1]?.input ?? output).paddedAlong) paddedFrom ??= list.length
    const moves = opFor(planned.config).geometry
    const led = moves && leads ? bound('images.lead', { op, leader: input.name, step: movers++ }) : op
    list.push(gated(planned.config, moves && hasObjects ? bound('objects.move', { op: led, of: input.name }) : led))
  })
  steps.convert('value', output)
  if (paddedFrom !== undefined) list.push(bound('padding.keeping_lengths', { steps: list.splice(paddedFrom) }))
  return list
}
