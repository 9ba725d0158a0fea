import { messageOf, rethrowUnlessSampleFault } from '../errors/errors.js'
import type { ImageHeader } from './codec.js'
import { withNativeImage } from './native.js'
import { corrupt, tooLarge, truncated } from './problems.js'
import type { StoredSamples } from './samples.js'

const ENDED_EARLY = /unexpected ?e(nd|of)|fill whole buffer|not enough|does not have enough/i

/**
 * The samples of a file that `@napi-rs/image` reads. It keeps no palette indices and passes over some damage, so a
 * codec checks the file's structure first, and hands over one that says only what was checked.
 */
export function decodeWithLibrary(
  format: string,
  file: Uint8Array,
  { width, height, bitDepth }: Omit<ImageHeader, 'mode'>,
): Pick<StoredSamples, 'values' | 'stride'> {
  const bytes = withNativeImage(({ Transformer }) => {
    try {
      return new Transformer(file).rawPixelsSync()
    } catch (error) {
      rethrowUnlessSampleFault(error)
      const report = messageOf(error).replace('Decode image failed ', '')
      if (/memory limit/i.test(report))
        throw tooLarge(format, { width, height }, 'its decoder takes 512 MiB of samples')
      throw (ENDED_EARLY.test(report) ? truncated : corrupt)(format, `its decoder reports "${report}"`)
    }
  })
  const values = bitDepth === 16 ? new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2) : bytes
  const stride = values.length / (width * height)
  if (![1, 2, 3, 4].includes(stride)) throw corrupt(format, 'its picture differs in size from its header')
  return { values, stride }
}
