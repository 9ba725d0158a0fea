import type { Value } from '../../dataset/sample.js'
import type { Tensor } from '../../tensor/tensor.js'
import { corruptError } from '../../storage/data-errors.js'

const MAX_CODE_POINT = 0x10ffff

/** NumPy's fixed-width strings, whose last axis is their characters, padded with zeros. */
export function stringsOf(tensor: Tensor, file: string): Value {
  if (tensor.shape.length > 1)
    return Array.from({ length: tensor.shape[0] }, (_, at) => stringsOf(tensor.row(at), file))
  const characters = tensor.data as Uint8Array | Uint32Array
  let length = characters.length
  while (length > 0 && characters[length - 1] === 0) length--
  if (tensor.dtype === 'uint8') return tensor.bytes.slice(0, length)
  let text = ''
  for (const character of characters.subarray(0, length)) {
    if (character > MAX_CODE_POINT) throw corruptError(file, 'a string holds a value that is no character')
    text += String.fromCodePoint(character)
  }
  return text
}
