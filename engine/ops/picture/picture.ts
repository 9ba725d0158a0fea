import { BatchscopeError } from '../../errors/errors.js'
import { formatShape, plural } from '../../errors/wording.js'
import type { Raster, Size } from '../../media/raster.js'
import { copyBytes, copyOf } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import { changedAxis, cropAxis, flipAxis, isWindow, outputLength, wholeAxis, type Geometry } from './geometry.js'
import { fillAround } from './fill-box.js'
import { renderLevels, type Affine, type Levels } from '../kernels/render.js'
import { warpPlanes } from '../kernels/warp.js'
import { renderPlain } from './render-plain.js'
import type { Step, Warp, Window } from './step.js'

const NO_PIXELS = new Uint8Array()

/**
 * An image with work still to be done on it. Ops only add to the plan, so that crop, resize, flip and normalise run
 * as one kernel call. Its pixels may lie in kernel memory: render it before the thread does anything else.
 */
export class Picture {
  private constructor(
    /** A `Tensor` here is `[C, H, W]` of some dtype other than uint8. */
    readonly source: Levels | Tensor,
    readonly geometry: Geometry,
    /** Whether it came from an `[H, W]` tensor, and goes back to one. */
    readonly flat: boolean,
    readonly affine?: Affine,
  ) {}

  static fromRaster({ pixels, width, height, channels }: Raster): Picture {
    const source = { pixels, width, height, channels, interleaved: channels === 3 }
    return new Picture(source, { x: wholeAxis(width), y: wholeAxis(height) }, false)
  }

  /** A size and no pixels, on which ops that only move pixels can be planned. */
  static outline({ width, height }: Size): Picture {
    return Picture.fromRaster({ width, height, channels: 3, pixels: NO_PIXELS })
  }

  static fromLevels(source: Levels, geometry: Geometry): Picture {
    return new Picture(source, geometry, false)
  }

  static fromTensor(tensor: Tensor): Picture {
    const flat = tensor.shape.length === 2
    const [channels, height, width] = flat ? [1, ...tensor.shape] : tensor.shape
    const channelsLast = channels > 4 && width <= 4 && height > 4
    if ((!flat && tensor.shape.length !== 3) || tensor.size === 0 || channelsLast) {
      throw new BatchscopeError(
        'TRANSFORM_FAILED',
        `it needs an image of shape C×H×W or H×W, and the value is ${formatShape(tensor.shape)}.\n` +
          (channelsLast ? 'Move the channels to the front first, with a "module" op.' : 'Apply it to an image field.'),
      )
    }
    return Picture.fromPlanes(tensor.reshape([channels, height, width]), flat)
  }

  /** Any `[C, H, W]` tensor, however many planes it has. */
  static fromPlanes(tensor: Tensor, flat = false): Picture {
    const [channels, height, width] = tensor.shape
    const source =
      tensor.dtype === 'uint8' ? { pixels: tensor.bytes, width, height, channels, interleaved: false } : tensor
    return new Picture(source, { x: wholeAxis(width), y: wholeAxis(height) }, flat)
  }

  get width(): number {
    return outputLength(this.geometry.x)
  }

  get height(): number {
    return outputLength(this.geometry.y)
  }

  get channels(): number {
    return this.source instanceof Tensor ? this.source.shape[0] : this.source.channels
  }

  get shape(): number[] {
    return this.flat ? [this.height, this.width] : [this.channels, this.height, this.width]
  }

  get isOutline(): boolean {
    return 'pixels' in this.source && this.source.pixels === NO_PIXELS
  }

  /** Whether its values are still uint8. */
  get hasLevels(): boolean {
    return !(this.source instanceof Tensor) && !this.affine
  }

  withStep(step: Step): Picture {
    if (step.kind === 'warp') return Picture.fromPlanes(warpPlanes(this.planesFor(step, this.lend()), step), this.flat)
    if (step.kind === 'crop' && step.mode === 'constant' && step.fill?.some(Boolean) && !this.contains(step)) {
      // The kernel pads only with 0.
      const padded = this.withStep({ ...step, fill: undefined }).planesFor(step)
      fillAround(padded, { left: -step.left, top: -step.top, width: this.width, height: this.height }, step.fill)
      return Picture.fromPlanes(padded, this.flat)
    }
    if (!this.canJoin(step)) return Picture.fromPlanes(this.planesFor({}), this.flat).withStep(step)
    let { x, y } = this.geometry
    if (step.kind === 'crop') {
      x = cropAxis(x, step.left, step.width, step.mode)
      y = cropAxis(y, step.top, step.height, step.mode)
    } else if (step.kind === 'resize') {
      x = changedAxis(x, { resized: step.width, filter: step.filter })
      y = changedAxis(y, { resized: step.height, filter: step.filter })
    } else if (step.axis === 'x') x = flipAxis(x)
    else y = flipAxis(y)
    return new Picture(this.source, { x, y }, this.flat, this.affine)
  }

  /** Only for a picture that `hasLevels`. */
  withAffine(affine: Affine): Picture {
    return new Picture(this.source, this.geometry, this.flat, affine)
  }

  /** The same picture on a copy of only the pixels that it shows. Only for a picture that `hasLevels`. */
  windowed(): Picture {
    const source = this.source as Levels
    const { x, y } = this.geometry
    if (x.length === source.width && y.length === source.height) return this
    const [planes, pixelSize] = source.interleaved ? [1, 3] : [source.channels, 1]
    const rowBytes = x.length * pixelSize
    const pixels = Buffer.allocUnsafe(planes * y.length * rowBytes)
    for (let row = 0; row < planes * y.length; row++) {
      const sourceRow = Math.floor(row / y.length) * source.height + y.start + (row % y.length)
      const from = (sourceRow * source.width + x.start) * pixelSize
      copyBytes(pixels, row * rowBytes, source.pixels.subarray(from, from + rowBytes))
    }
    return Picture.fromLevels(
      { ...source, pixels, width: x.length, height: y.length },
      { x: { ...x, start: 0 }, y: { ...y, start: 0 } },
    )
  }

  /** Renders it. The result may be a view that lasts only until the kernel's next use. */
  lend(): Tensor {
    const { source, geometry, affine, shape } = this
    if (source instanceof Tensor) return renderPlain(source, geometry).reshape(shape)
    return new Tensor(affine ? 'float32' : 'uint8', shape, renderLevels(source, geometry, affine))
  }

  /** Renders it into memory of its own. */
  toTensor(): Tensor {
    const lent = this.lend()
    return this.source instanceof Tensor ? lent : new Tensor(lent.dtype, lent.shape, copyOf(lent.bytes))
  }

  /** Renders it as `[C, H, W]`, for a step whose fill must suit its channels. */
  private planesFor({ fill = [0] }: Pick<Window, 'fill'>, image = this.toTensor()): Tensor {
    const { channels, height, width } = this
    if (fill.length === 1 || fill.length === channels) return image.reshape([channels, height, width])
    throw new BatchscopeError(
      'CONFIG_INVALID',
      `"fill" has ${fill.length} values, and the field has ${plural(channels, 'channel')}.\nGive one value, or one for each.`,
    )
  }

  private contains({ left, top, width, height }: Window): boolean {
    return left >= 0 && top >= 0 && left + width <= this.width && top + height <= this.height
  }

  private canJoin(step: Exclude<Step, Warp>): boolean {
    if (step.kind === 'flip') return true
    if (step.kind === 'resize') return !this.affine && isWindow(this.geometry.x) && isWindow(this.geometry.y)
    // Padding added before the affine would come out as its bias, not as 0.
    return this.contains(step) || !this.affine
  }
}
