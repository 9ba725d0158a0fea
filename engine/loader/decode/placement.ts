import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { isTransposed, scaleFault } from '../../media/annotated.js'
import { imageOptions } from '../../media/field.js'
import { probeImage } from '../../media/image.js'
import { Tensor } from '../../tensor/tensor.js'

/** Tools round a size one way or the other. */
const SLACK = 1

/** Refuses a field of objects whose places are not in the pixels of its image's file. */
export function checkPlacement(
  field: Field,
  image: Field,
  sample: Record<string, unknown>,
  decode: DecodeConfig,
): void {
  const [value, file] = [sample[field.name], sample[image.name]]
  if (!(file instanceof Encoded && value instanceof Tensor) || value.size === 0) return
  const size = probeImage(file.bytes, imageOptions(image, decode).exif)
  const declared = typeof file.drawnOn === 'object' && !isTransposed(size, file.drawnOn) ? file.drawnOn : size
  if (Math.abs(declared.width - size.width) > SLACK || Math.abs(declared.height - size.height) > SLACK) {
    throw new BatchscopeError(
      'SHAPE_INVALID',
      `The annotations say that the image is ${declared.width}×${declared.height}, and its file is ${size.width}×${size.height}.\n` +
        'Set "dataset.declaredSize" to "scale" if it was resized after labelling, or to "ignore" if only that size is wrong.',
    )
  }
  if (field.objects?.holds !== 'boxes') return
  let fault: string | undefined
  for (let at = 0; at < value.size; at += 4) {
    fault = scaleFault(value.view('float32').subarray(at, at + 4), size)
    if (!fault) return
  }
  throw new BatchscopeError(
    'SHAPE_INVALID',
    `Every box ${fault}.\nYOLO takes shares of the size, COCO and VOC take pixels, and a table what ` +
      '"dataset.boxes.normalized" says. Convert the annotations, or exclude the sample.',
  )
}
