import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { decodeValue } from '../../media/decode.js'
import { decodeImage, probeImage } from '../../media/image.js'
import { Tensor } from '../../tensor/tensor.js'
import { tensorToRaster } from '../preview/thumbnail.js'
import type { ScannedField } from './check.js'

/** Decodes one field fully, as the loader would. */
export function scanField(field: Field, raw: RawValue | BatchscopeError, decode: DecodeConfig): ScannedField {
  const scanned: ScannedField = { field, isMask: decode.indices?.includes(field.name) ?? false, flaws: [] }
  try {
    if (raw instanceof BatchscopeError) {
      scanned.error = raw
    } else if (raw instanceof Encoded && raw.media === 'image') {
      const onFlaw = (flaw: string): number => scanned.flaws.push(flaw)
      scanned.raster = decodeImage(raw.bytes, { ...decode, indices: scanned.isMask, onFlaw })
      scanned.file = probeImage(raw.bytes, decode.exif)
    } else if (field.kind === 'image' && raw instanceof Tensor && raw.dtype === 'uint8' && raw.size > 0) {
      scanned.raster = tensorToRaster(raw)
    } else {
      scanned.value = decodeValue(raw, field.name, decode)
    }
  } catch (error) {
    scanned.error = toBatchscopeError(error)
  }
  return scanned
}
