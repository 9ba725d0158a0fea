import type { DecodeConfig } from '../../dataset/options.js'
import type { Encoded, Field } from '../../dataset/sample.js'
import { checkRotation } from '../../media/annotated.js'
import { checkSampleRate, conformImage } from '../../media/conform.js'
import { decodeClip, imageToTensor } from '../../media/decode.js'
import { imageOptions } from '../../media/field.js'
import { decodeImage, sizeForRegions } from '../../media/image.js'
import { hasEightBits, type DecodedImage, type ImageDecodeOptions, type Size } from '../../media/raster.js'
import { takesAnyRate } from '../../ops/audio/rates.js'
import { Picture } from '../../ops/picture/picture.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import type { Planned } from '../../ops/pipeline/trail.js'
import type { Clip } from '../../tensor/clip.js'
import type { Tensor } from '../../tensor/tensor.js'
import { decodeCrop, spreadOut } from './crop-decoder.js'
import type { CropIndexes } from './crop-indexes.js'

type Target = NonNullable<ImageDecodeOptions['into']>

/** The decode stage of one field. It holds each file to the field's dtype, and to its rate unless the ops resample. */
export class FieldDecoder {
  private readonly field: Field
  private readonly options: ImageDecodeOptions
  private readonly takesAnyRate: boolean

  constructor(
    { input, ops }: FieldPlan,
    decode: DecodeConfig,
    private readonly indexes?: CropIndexes,
  ) {
    this.field = input
    this.options = imageOptions(input, decode)
    this.takesAnyRate = takesAnyRate(ops.map(({ config }) => config))
  }

  /** From the header. Undefined unless a region of the file can be decoded alone. */
  sizeOf({ media, bytes }: Encoded): Size | undefined {
    return this.indexes && media === 'image' ? sizeForRegions(bytes, this.options) : undefined
  }

  decode(file: Encoded, into?: Target): Picture | Tensor {
    checkRotation(file, this.options.exif)
    return this.valueOf(decodeImage(file.bytes, { ...this.options, into }))
  }

  async decodeClip({ bytes }: Encoded): Promise<Clip> {
    const clip = await decodeClip(bytes)
    if (!this.takesAnyRate) checkSampleRate(clip.sampleRate, this.field)
    return clip
  }

  /** A picture that shows the planned region, of a file for which `sizeOf` gave `size`. */
  decodeRegion(file: Encoded, index: number, size: Size, { region, needed }: Planned, target: Target): Picture {
    checkRotation(file, this.options.exif)
    // A resize places its filter by the whole region, though it reads only what is needed.
    const whole = needed && target(3 * size.width * size.height)
    const options = { into: whole ? () => whole : target, ...this.options }
    let part = decodeCrop(file.bytes, size, needed ?? region, options, this.indexes!, index)
    if (whole && part.pixels.length < whole.length) part = spreadOut(part, size, whole)
    const [left, top] = [region.left - part.left, region.top - part.top]
    return (this.valueOf(part) as Picture).withStep({
      kind: 'crop',
      left,
      top,
      width: region.width,
      height: region.height,
      mode: 'constant',
    })
  }

  private valueOf(decoded: DecodedImage): Picture | Tensor {
    const image = conformImage(decoded, this.field)
    return hasEightBits(image) ? Picture.fromRaster(image) : imageToTensor(image)
  }
}
