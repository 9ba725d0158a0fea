import type { DecodeConfig } from '../../dataset/options.js'
import type { Encoded, Field } from '../../dataset/sample.js'
import { checkRotation } from '../../media/annotated.js'
import { checkSampleRate, conformImage } from '../../media/conform.js'
import { imageToTensor } from '../../media/decode.js'
import { imageOptions } from '../../media/field.js'
import { decodeImage, sizeForRegions } from '../../media/image.js'
import { hasEightBits, type Box, type DecodedImage, type ImageDecodeOptions, type Size } from '../../media/raster.js'
import { decodeWav } from '../../media/wav.js'
import { Picture } from '../../ops/picture/picture.js'
import type { Tensor } from '../../tensor/tensor.js'
import { decodeCrop, type SoundChecksums } from './crop-decoder.js'

type Target = ImageDecodeOptions['into']

/** The decode stage of one field. It holds each file to the field's dtype and sample rate. */
export class FieldDecoder {
  private readonly options: ImageDecodeOptions

  constructor(
    private readonly field: Field,
    decode: DecodeConfig,
    private readonly sound?: SoundChecksums,
  ) {
    this.options = imageOptions(field, decode)
  }

  /** From the header. Undefined unless a region of the file can be decoded alone. */
  sizeOf({ media, bytes }: Encoded): Size | undefined {
    return this.sound && media === 'image' ? sizeForRegions(bytes, this.options) : undefined
  }

  decode(file: Encoded, into?: Target): Picture | Tensor {
    const { media, bytes } = file
    checkRotation(file, this.options.exif)
    if (media === 'image') return this.valueOf(decodeImage(bytes, { ...this.options, into }))
    const { samples, sampleRate } = decodeWav(bytes)
    checkSampleRate(sampleRate, this.field)
    return samples
  }

  /** A picture that shows exactly `region`, of a file for which `sizeOf` gave `size`. */
  decodeRegion(file: Encoded, index: number, size: Size, region: Box, into: Target): Picture {
    checkRotation(file, this.options.exif)
    const part = decodeCrop(file.bytes, size, { ...this.options, region, into }, this.sound!, index)
    const [left, top] = [region.left - (part.left ?? 0), region.top - (part.top ?? 0)]
    return (this.valueOf(part) as Picture).withStep({ ...region, kind: 'crop', left, top, mode: 'constant' })
  }

  private valueOf(decoded: DecodedImage): Picture | Tensor {
    const image = conformImage(decoded, this.field)
    return hasEightBits(image) ? Picture.fromRaster(image) : imageToTensor(image)
  }
}
