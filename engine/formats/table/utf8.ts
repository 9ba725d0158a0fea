import { isUtf8 } from 'node:buffer'
import { BatchscopeError } from '../../errors/errors.js'
import { asBuffer } from '../../runtime/memory.js'

/** Invalid bytes are an error, where Buffer alone would replace them. */
export function utf8Slice(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', start, end)
  if (!text.includes('\ufffd') || isUtf8(bytes.subarray(start, end))) return text
  throw new BatchscopeError('DATA_CORRUPT', 'its text is not valid UTF-8')
}

export function utf8Text(bytes: Uint8Array): string {
  return utf8Slice(asBuffer(bytes), 0, bytes.length)
}
