import { flatten } from '../ops/pipeline/nesting.js'
import { opFor, type OpConfig } from '../ops/registry.js'
import { opSchemas } from '../ops/schemas.js'
import { isFloat } from '../tensor/dtype.js'
import { opOf } from './torch-op.js'
import type { Tolerance, TorchStep, Unsupported } from './types.js'

/** These only change what holds the values. */
const TO_TENSOR = ['PILToTensor', 'ToImage', 'ToPureTensor']

/** A jitter multiplies a difference by each of its factors. On photos, a strong one makes 25 levels of one. */
const MAGNIFIED: Tolerance = { largest: 48, mean: 4 }
/** Solarising turns a level at its threshold from white to black. */
const THRESHOLDED: Tolerance = { largest: 255, mean: 4 }

/** What `ToTensor` and its kin do. We have no op for it: `normalize` divides, and `cast` converts. */
interface Conversion {
  dtype: unknown
  divides: boolean
}

function conversionOf({ name, parameters }: TorchStep): Conversion | undefined {
  const given = Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter.value]))
  if (name === 'ToTensor') return { dtype: 'float32', divides: true }
  if (name === 'ConvertImageDtype') return { dtype: given.dtype, divides: true }
  return name === 'ToDtype' ? { dtype: given.dtype, divides: given.scale === true } : undefined
}

/** Turns the steps of a transform into ops. It puts off the conversion to floats, so that geometry stays fused. */
export class ImageOps {
  readonly ops: OpConfig[] = []
  readonly unsupported: Unsupported[] = []
  /** What one 8-bit level has become, for each channel or for all. */
  level = [1]
  private onPillow = true
  /** The dtype of torchvision's values, and of ours. */
  private theirs = 'uint8'
  private ours = 'uint8'
  private owesDivision = false
  /** The steps that round otherwise than ours do, and whether random colours may have magnified that. */
  private roundings = 0
  private magnified?: Tolerance

  constructor(steps: readonly TorchStep[]) {
    for (const step of steps) this.add(step)
    this.convert()
  }

  get givesPillow(): boolean {
    return this.onPillow
  }

  get tolerance(): Tolerance {
    return this.magnified ?? { largest: this.roundings, mean: Math.min(this.roundings, 1) }
  }

  private add(step: TorchStep): void {
    const conversion = conversionOf(step)
    if (conversion) this.putOff(step.name, conversion)
    if (conversion || TO_TENSOR.includes(step.name)) this.onPillow = false
    else if (step.name !== 'Identity') {
      const op = opOf(step, this.onPillow)
      if (Array.isArray(op)) this.unsupported.push(...op)
      else this.addOp(op)
    }
  }

  private putOff(name: string, { dtype, divides }: Conversion): void {
    if (dtype === this.theirs) return
    const cast = opSchemas.cast.safeParse({ op: 'cast', dtype }).data
    if (!cast || !isFloat(cast.dtype)) {
      this.unsupported.push({
        name: `${name}.dtype`,
        reason: `Only a float dtype is carried over, not ${String(dtype)}.`,
      })
      return
    }
    this.owesDivision ||= divides && this.theirs === 'uint8'
    this.theirs = cast.dtype
  }

  private addOp(config: OpConfig): void {
    if (config.op === 'normalize') return this.normalize(config.mean, config.std)
    for (const one of flatten([config], 'image')) this.allowFor(one)
    this.ops.push(config)
  }

  private allowFor(config: OpConfig): void {
    const { place, spoilsMasks, geometry } = opFor(config)
    const draws = 'fixed' in opFor(config)
    // What these paint is on the scale of the floats.
    if (place === 'finishing' || ('fill' in config && config.fill !== 0)) this.convert()
    const blurs = config.op === 'gaussianBlur'
    const recolours = spoilsMasks && place !== 'finishing' && !blurs
    if (blurs) this.roundings++
    if (recolours && !this.onPillow) this.roundings++
    if (recolours && draws && this.roundings > 0)
      this.magnified = geometry ? THRESHOLDED : (this.magnified ?? MAGNIFIED)
    if ('interpolation' in config && config.interpolation !== 'nearest') this.roundings += this.onPillow ? 1 : 2
  }

  private normalize(mean: number | number[], std: number | number[]): void {
    const [spreads, before, scale] = [[std].flat(), this.level, this.owesDivision]
    this.level = Array.from(
      { length: Math.max(spreads.length, before.length) },
      (_, at) => before[at % before.length] / spreads[at % spreads.length] / (scale ? 255 : 1),
    )
    this.ops.push({ op: 'normalize', mean, std, scale })
    this.owesDivision = false
    this.ours = 'float32'
  }

  private convert(): void {
    if (this.owesDivision) this.normalize(0, 1)
    if (this.ours !== this.theirs) this.ops.push(opSchemas.cast.parse({ op: 'cast', dtype: this.theirs }))
    this.ours = this.theirs
  }
}
