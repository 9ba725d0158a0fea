import { BatchscopeError } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { joinLocation } from '../../storage/location.js'
import type { IndexContext } from '../format.js'

/** A malformed annotation. `cause` starts with the entry. */
export interface Fault {
  file: string
  image: string
  cause: string
}

export function malformedError(root: string, { file, image, cause }: Fault, others = 0): BatchscopeError {
  const path = joinLocation(root, file)
  const rest = others > 0 ? ` ${plural(others, 'more image has', 'more images have')} malformed annotations.` : ''
  return new BatchscopeError(
    'DATA_CORRUPT',
    `Cannot read the annotations of ${image} in ${path}: ${cause}.${rest}\n` +
      `Mend the entry, or add ${JSON.stringify(image)} to "dataset.exclude".`,
    { path },
  )
}

/** Stops at the first fault of an image that is not excluded. */
export function checkFaults(faults: readonly Fault[], { root, options }: IndexContext): void {
  const excluded = new Set(options.exclude)
  const left = faults.filter(({ image }) => !excluded.has(image))
  if (left.length > 0) throw malformedError(root, left[0], new Set(left.map(({ image }) => image)).size - 1)
}

/** For each annotation file that has no image, what Health says of it. */
export function straysOf(files: readonly string[], { warn }: IndexContext): string[] {
  if (files.length > 0) warn(`Left out ${plural(files.length, 'annotation file')} with no image: ${listOf(files, 3)}.`)
  return files.map((file) => `${file} has no image.`)
}

/** A value as a message quotes it. */
export function quoted(value: unknown): string {
  const spell = (_: string, inner: unknown): unknown =>
    typeof inner === 'bigint' || (typeof inner === 'number' && !Number.isFinite(inner)) ? String(inner) : inner
  const text = value === undefined ? 'missing' : JSON.stringify(value, spell)
  return text.length > 80 ? `${text.slice(0, 80)}…` : text
}
