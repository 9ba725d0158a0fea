import type { DecodeConfig } from '../../../dataset/options.js'
import { Encoded, isMask, type Field, type RawValue } from '../../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../../errors/errors.js'
import { pictureOf } from '../../../hosted/pictures.js'
import { checkSampleRate, conformImage } from '../../../media/conform.js'
import { decodeClip, imageToTensor, isAudioFile } from '../../../media/decode.js'
import { configuredField, imageOptions } from '../../../media/field.js'
import { decodeImage, probeImage } from '../../../media/image.js'
import { hasEightBits } from '../../../media/raster.js'
import { Tensor } from '../../../tensor/tensor.js'
import { tensorToRaster, visibleLevels } from '../../preview/thumbnail.js'
import type { ScannedField } from '../checks/check.js'
import type { ScannedSplit } from './survey.js'

function scanImage(scanned: ScannedField, bytes: Uint8Array, decode: DecodeConfig): void {
  const options = imageOptions(scanned.field, decode)
  const image = decodeImage(bytes, { ...options, onFlaw: (flaw) => scanned.flaws.push(flaw) })
  scanned.file = probeImage(bytes, options.exif)
  scanned.raster = visibleLevels(image)
  if (!hasEightBits(image)) scanned.value = imageToTensor(image)
  conformImage(image, configuredField(scanned.field, decode))
}

async function scanClip(scanned: ScannedField, bytes: Uint8Array, { decode, resampled }: ScannedSplit): Promise<void> {
  const { sampleRate } = (scanned.value = await decodeClip(bytes))
  if (!resampled.includes(scanned.field.name)) checkSampleRate(sampleRate, configuredField(scanned.field, decode))
}

/** Decodes one field fully, as the loader would. */
export async function scanField(
  field: Field,
  raw: RawValue | BatchscopeError,
  split: ScannedSplit,
): Promise<ScannedField> {
  const { decode } = split
  const scanned: ScannedField = { field, isMask: isMask(field, decode), flaws: [] }
  if (raw instanceof Encoded) scanned.drawnOn = raw.drawnOn
  try {
    if (raw instanceof BatchscopeError) scanned.error = raw
    else if (isAudioFile(raw)) await scanClip(scanned, raw.bytes, split)
    else if (raw instanceof Encoded) scanImage(scanned, raw.bytes, decode)
    else if (field.view && raw instanceof Tensor && raw.size > 0 && [2, 3].includes(raw.shape.length)) {
      scanned.raster = tensorToRaster(pictureOf(raw, field))
      scanned.value = raw
    } else if (field.kind === 'image' && raw instanceof Tensor && raw.dtype === 'uint8' && raw.size > 0) {
      scanned.raster = tensorToRaster(raw)
    } else scanned.value = raw
  } catch (error) {
    if (error instanceof BatchscopeError && error.code === 'MEDIA_MIXED') return { ...scanned, misfit: error }
    rethrowUnlessSampleFault(error)
    scanned.error = toBatchscopeError(error)
  }
  return scanned
}
