import { BatchscopeError } from '../../errors/errors.js'
import type { StoredArray } from './stored-array.js'

/** An array of a file, or why it cannot be read. That is an error only where the array is wanted. */
export interface NamedArray {
  /** Its name in the file, or '' in a file of one array. */
  name: string
  array: StoredArray | BatchscopeError
}

/** An array, with the file and split that it was found in. */
export interface Found extends NamedArray {
  key: string
  split: string
}

export const UNNAMED_FIELD = 'data'

export async function named(name: string, open: () => StoredArray | Promise<StoredArray>): Promise<NamedArray> {
  try {
    return { name, array: await open() }
  } catch (error) {
    if (error instanceof BatchscopeError && error.code === 'FORMAT_UNSUPPORTED') return { name, array: error }
    throw error
  }
}
