import type { DecodeConfig } from '../../dataset/options.js'
import type { Encoded, Field } from '../../dataset/sample.js'
import { checkRotation } from '../../media/annotated.js'
import { checkSampleRate, conformImage } from '../../media/conform.js'
import { decodeClip, imageToTensor } from '../../media/decode.js'
import { imageOptions } from '../../media/field.js'
import { decodeImage, sizeForRegions } from '../../media/image.js'
import { hasEightBits, type Box, type DecodedImage, type ImageDecodeOptions, type Size } from '../../media/raster.js'
import { takesAnyRate } from '../../ops/audio/rates.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import { Picture } from '../../ops/picture/picture.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import type { Planned } from '../../ops/pipeline/trail.js'
import type { Tensor } from '../../tensor/tensor.js'
import { decodeCrop, spreadOut } from './crop-decoder.js'
import type { CropIndexes } from './crop-indexes.js'

export interface Decoded {
  value: Picture | Tensor
  /** Set where the value is a picture of just the planned region. */
  planned?: Planned
  /** What all of it takes, decoded. */
  byteLength: number
  fromCache: boolean
}

/** Where a field's images and clips come from. */
export interface MediaSource {
  /** `plan` may be asked, once, which region is needed. The pixels lie in the kernel's memory. */
  image(file: Encoded, index: number, plan: (size: Size) => Planned): Decoded
  clip(file: Encoded): Promise<Decoded>
}

export function cropped(picture: Picture, { left, top, width, height }: Box): Picture {
  return picture.withStep({ kind: 'crop', left, top, width, height, mode: 'constant' })
}

function whole(value: Picture | Tensor): Decoded {
  const byteLength = value instanceof Picture ? value.channels * value.height * value.width : value.bytes.length
  return { value, planned: undefined, byteLength, fromCache: false }
}

/** The decode stage of one field. It holds each file to the field's dtype, and to its rate unless the ops resample. */
export class FieldDecoder implements MediaSource {
  readonly field: Field
  readonly takesAnyRate: boolean
  private readonly options: ImageDecodeOptions

  constructor(
    { input, ops }: FieldPlan,
    decode: DecodeConfig,
    private readonly indexes?: CropIndexes,
  ) {
    this.field = input
    this.options = imageOptions(input, decode)
    this.takesAnyRate = takesAnyRate(ops.map(({ config }) => config))
  }

  image(file: Encoded, index: number, plan: (size: Size) => Planned): Decoded {
    const size = this.indexes && sizeForRegions(file.bytes, this.options)
    return size ? this.region(file, index, size, plan(size)) : this.wholeImage(file, kernelInput)
  }

  wholeImage(file: Encoded, into?: ImageDecodeOptions['into']): Decoded {
    checkRotation(file, this.options.exif)
    return whole(this.valueOf(decodeImage(file.bytes, { into, ...this.options })))
  }

  async clip({ bytes }: Encoded): Promise<Decoded> {
    const clip = await decodeClip(bytes)
    if (!this.takesAnyRate) checkSampleRate(clip.sampleRate, this.field)
    return whole(clip)
  }

  private region(file: Encoded, index: number, size: Size, planned: Planned): Decoded {
    checkRotation(file, this.options.exif)
    const { region, needed } = planned
    // A resize places its filter by the whole region, though it reads only what is needed.
    const room = needed && kernelInput(3 * size.width * size.height)
    const options = { into: room ? () => room : kernelInput, ...this.options }
    let part = decodeCrop(file.bytes, size, needed ?? region, options, this.indexes!, index)
    if (room && part.pixels.length < room.length) part = spreadOut(part, size, room)
    const { left, top, width, height } = region
    const value = cropped(this.valueOf(part) as Picture, { left: left - part.left, top: top - part.top, width, height })
    return { value, planned, byteLength: size.width * size.height * value.channels, fromCache: false }
  }

  private valueOf(decoded: DecodedImage): Picture | Tensor {
    const image = conformImage(decoded, this.field)
    return hasEightBits(image) ? Picture.fromRaster(image) : imageToTensor(image)
  }
}
