import type { OpConfig } from '../../ops/registry.js'
import type { DecodeConfig } from '../../dataset/options.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import { checkFill } from '../../ops/picture/fill-box.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { isDType, isFloat } from '../../tensor/dtype.js'
import { elementBytes } from '../../tensor/padding.js'
import { call, Code, type PythonValue } from '../../codegen/literals.js'
import { bound, pythonPath, torchDtype, unless, unsupported } from '../../codegen/python-code.js'

type GeometryOp = OpConfig<
  'resize' | 'centerCrop' | 'randomResizedCrop' | 'randomCrop' | 'randomHorizontalFlip' | 'randomVerticalFlip'
>

export interface StepContext {
  plans: readonly FieldPlan[]
  decode: DecodeConfig
  place: (file: string) => string
}

function isGeometry(config: OpConfig): config is GeometryOp {
  return /^(resize|centerCrop|randomResizedCrop|randomCrop|random\w+Flip)$/.test(config.op)
}

/** torchvision's class for an op, which has the op's name. */
function vision({ op }: OpConfig, keywords: Record<string, PythonValue | undefined>): Code {
  return call(`transforms.${op[0].toUpperCase()}${op.slice(1)}`, [], keywords)
}

function geometry(config: GeometryOp, onPillow: boolean): Code {
  // On tensors, NEAREST picks other pixels than Pillow's does.
  const mode = (name: string): Code | undefined => {
    const constant = name === 'nearest' && !onPillow ? 'NEAREST_EXACT' : name.toUpperCase()
    return name === 'bilinear' ? undefined : new Code(`transforms.InterpolationMode.${constant}`)
  }
  switch (config.op) {
    case 'resize': {
      const { size, interpolation, maxSize } = config
      const limit = typeof size === 'number' ? maxSize : undefined
      if (typeof size === 'number' && limit !== undefined && limit <= size) {
        throw unsupported('a "resize" whose "maxSize" is not above its "size"', 'Raise "maxSize"')
      }
      return vision(config, { size, interpolation: mode(interpolation), max_size: limit })
    }
    case 'centerCrop':
      return vision(config, { size: config.size })
    case 'randomResizedCrop':
      return vision(config, {
        size: config.size,
        scale: unless(config.scale, [0.08, 1]),
        ratio: unless(config.ratio, [3 / 4, 4 / 3]),
        interpolation: mode(config.interpolation),
      })
    case 'randomCrop':
      return vision(config, {
        size: config.size,
        padding: unless(config.padding, 0),
        pad_if_needed: unless(config.padIfNeeded, false),
        fill: unless(config.fill, 0),
        padding_mode: unless(config.paddingMode, 'constant'),
      })
    default:
      return vision(config, { p: unless(config.p, 0.5) })
  }
}

/** The same geometry with no mixing of values, as a field that follows another needs. */
function forMask(config: GeometryOp): GeometryOp {
  if ('interpolation' in config) return { ...config, interpolation: 'nearest' }
  return config.op === 'randomCrop' ? { ...config, fill: 0 } : config
}

/** Refuses a value that the field's dtype cannot hold, as the engine does. torch would wrap it around. */
export function checkPadding({ dtype }: OutputField, value: number): void {
  if (isDType(dtype)) elementBytes({ dtype }, value)
}

/** Only a float can show a missing number in a batch, and a cast to any other dtype on the way would lose it. */
function missingIsNaN({ input, ops, output: { dtype } }: FieldPlan): boolean {
  const lost = ops.some(({ config }) => config.op === 'cast' && !isFloat(config.dtype))
  return input.kind === 'number' && !lost && isDType(dtype) && isFloat(dtype)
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
    const { exif, indices } = this.context.decode
    if (field.kind === 'image' && !decoded) {
      const turn = exif === 'apply' ? ['media.upright'] : []
      const convert = indices?.includes(field.name) ? 'media.to_indices' : 'media.to_rgb'
      this.list.push(...['media.open_image', ...turn, convert].map((name) => bound(name)))
      this.form = 'pillow'
    } else if (field.kind === 'audio') {
      this.list.push(bound('media.decode_wav'))
    } else if (isDType(field.dtype)) {
      this.list.push(
        bound('ops.to_tensor', { dtype: torchDtype(field.dtype), missing_as_nan: unless(missingIsNaN(plan), false) }),
      )
    }
  }

  /** Returns whether the image is now Pillow's. */
  toImage({ dtype, shape }: OutputField): boolean {
    if (this.form === 'pillow') return true
    if (this.form === 'own') this.flat = shape.length === 2
    if (dtype === 'uint8' && (shape.length === 2 || shape[0] === 1 || shape[0] === 3)) {
      this.list.push(call('transforms.ToPILImage'))
      this.form = 'pillow'
    } else this.toPlanes(shape)
    return this.form === 'pillow'
  }

  toPlanes(shape: OutputField['shape']): void {
    if (this.form === 'own') this.flat = shape.length === 2
    if (this.form === 'pillow') this.list.push(call('transforms.PILToTensor'))
    else if (this.form === 'own' && this.flat) this.list.push(bound('ops.add_channel'))
    this.form = 'planes'
  }

  toOwnForm(): void {
    if (this.form === 'pillow') this.list.push(call('transforms.PILToTensor'))
    if (this.form !== 'own' && this.flat) this.list.push(bound('ops.drop_channel'))
    this.form = 'own'
  }

  add(config: Exclude<OpConfig, GeometryOp>, field: OutputField): void {
    const step = this.stepFor(config, field)
    this.list.push(step)
  }

  private stepFor(config: Exclude<OpConfig, GeometryOp>, field: OutputField): Code {
    switch (config.op) {
      case 'grayscale':
        this.toImage(field)
        this.flat = false
        return vision(config, { num_output_channels: config.numOutputChannels })
      case 'colorJitter': {
        this.toImage(field)
        const { op, ...amounts } = config
        return vision(config, amounts)
      }
      case 'randomErasing':
        if (isDType(field.dtype)) checkFill(field.dtype, [config.value].flat())
        this.toPlanes(field.shape)
        return vision(config, { p: config.p, scale: config.scale, ratio: config.ratio, value: config.value })
      case 'normalize':
        return this.normalize(config, field)
      case 'cast':
        this.toOwnForm()
        return bound('ops.cast', { dtype: torchDtype(config.dtype) })
      case 'padOrTrim':
        checkPadding(field, config.value)
        this.toOwnForm()
        return bound('ops.pad_or_trim', { length: config.length, axis: config.axis, value: config.value })
      case 'tokenize':
        return call('ops.Tokenize', [pythonPath(this.context.place(config.path))], {
          max_length: config.maxLength,
          add_special_tokens: unless(config.addSpecialTokens, true),
        })
      case 'module':
        throw unsupported(
          `the "module" op on "${field.name}", which is JavaScript (${config.path})`,
          'Remove it and do its work in batch_transform',
        )
    }
  }

  private normalize(config: OpConfig<'normalize'>, field: OutputField): Code {
    const moments = { mean: [config.mean].flat(), std: [config.std].flat() }
    if (field.kind !== 'image' || field.dtype !== 'uint8') {
      this.toOwnForm()
      return bound('ops.standardise', moments)
    }
    const toFloat = call('transforms.ConvertImageDtype', [torchDtype('float32')])
    this.list.push(this.form === 'pillow' ? call('transforms.ToTensor') : toFloat)
    this.form = 'own'
    return vision(config, moments)
  }
}

/** What a field goes through from the reader to the collator. `decoded` says that the reader gives images as arrays. */
export function fieldSteps(plan: FieldPlan, decoded: boolean, context: StepContext): Code[] {
  const { input, follows, ops } = plan
  const steps = new Steps(context)
  const linked = (name: string, op: Code, leader: string, at: number, { op: kind }: OpConfig): Code =>
    kind.startsWith('random') ? bound(name, { op, step: `${leader} ${at}` }) : op
  steps.start(plan, decoded)
  const leader = context.plans.find((other) => other.input.name === follows)
  leader?.ops.forEach(({ config }, at) => {
    if (!isGeometry(config)) return
    const op = geometry(forMask(config), steps.toImage(input))
    steps.list.push(linked('ops.follow', op, leader.input.name, at, config))
  })
  const leads = context.plans.some((other) => other.follows === input.name)
  ops.forEach(({ config, input: field }, at) => {
    if (!isGeometry(config)) return steps.add(config, field)
    if (config.op === 'randomCrop' && config.paddingMode === 'constant' && isDType(field.dtype))
      checkFill(field.dtype, [config.fill])
    const op = geometry(config, steps.toImage(field))
    steps.list.push(leads ? linked('ops.lead', op, input.name, at, config) : op)
  })
  steps.toOwnForm()
  return steps.list
}
