import { BatchscopeError } from '../errors/errors.js'
import { isPointer, POINTER_CAUSE, POINTER_FIX } from '../storage/lfs.js'
import type { Size } from './raster.js'

// Decoders see only bytes, so whoever calls them adds the sample's key to these messages.
const REPLACE = 'Replace the file, or leave it out with dataset.exclude.'

export function truncated(format: string, cause: string): BatchscopeError {
  return new BatchscopeError('DATA_TRUNCATED', `The ${format} file is truncated: ${cause}.\n${REPLACE}`)
}

export function tooFewPixels(format: string): BatchscopeError {
  return truncated(format, 'it holds fewer pixels than its header claims')
}

export function tooLarge(format: string, { width, height }: Size, limit: string): BatchscopeError {
  return new BatchscopeError(
    'LIMIT_EXCEEDED',
    `The ${format} file claims ${width}×${height} pixels, and ${limit}.\nResize or tile the image, or leave it out with dataset.exclude.`,
  )
}

export function corrupt(format: string, cause: string): BatchscopeError {
  return new BatchscopeError('DATA_CORRUPT', `The ${format} file is corrupt: ${cause}.\n${REPLACE}`)
}

export function unrecognised(bytes: Uint8Array, expected: string): BatchscopeError {
  if (isPointer(bytes))
    return new BatchscopeError('FORMAT_UNSUPPORTED', `The file is ${POINTER_CAUSE}.\n${POINTER_FIX}`)
  return bytes.length === 0
    ? new BatchscopeError('DATA_TRUNCATED', `The file is empty.\n${REPLACE}`)
    : new BatchscopeError('DATA_CORRUPT', `The file is not ${expected}.\n${REPLACE}`)
}

export function unsupported(kind: string, convertTo = 'PNG or 8-bit JPEG'): BatchscopeError {
  return new BatchscopeError(
    'FORMAT_UNSUPPORTED',
    `${kind} is not supported.\nConvert the file to ${convertTo}, or leave it out with dataset.exclude.`,
  )
}
