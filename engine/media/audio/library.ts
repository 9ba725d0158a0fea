import { messageOf } from '../../errors/errors.js'
import { corrupt } from '../problems.js'

interface Decoded {
  channelData: Float32Array[]
  samplesDecoded: number
  errors: { message: string }[]
}

/**
 * Runs one call of a wasm-audio-decoders library. They print what is wrong and go on, mpg123's for ever, so for the
 * length of the call printing throws. All of them do their work before they return their promise.
 */
export async function strictly(format: string, decode: () => Decoded | Promise<Decoded>): Promise<Decoded> {
  const print = console.error
  const refuse = (complaint: string): never => {
    throw corrupt(format, `its sound does not decode (${complaint.replace(/\s+/g, ' ')})`)
  }
  let decoding: Decoded | Promise<Decoded>
  console.error = (complaint: string): never => {
    throw new Error(complaint.replace(/^\S+: /, '').trim())
  }
  try {
    decoding = decode()
  } catch (error) {
    return refuse(messageOf(error))
  } finally {
    console.error = print
  }
  const decoded = await Promise.resolve(decoding).catch((error: unknown) => refuse(messageOf(error)))
  return decoded.errors.length > 0 ? refuse(decoded.errors[0].message) : decoded
}

export function checkDecoded(format: string, decoded: number, stated: number): void {
  if (decoded < stated) throw corrupt(format, `only ${decoded} of its ${stated} samples decode`)
}
