import type { Value } from '../../dataset/sample.js'
import { fromUser, importFunction } from '../../dataset/user-module.js'
import { checkSize } from './size.js'
import { loadTokenizer } from './tokenizer.js'

async function loadTransform(file: string): Promise<(value: Value, context: object) => Promise<Value>> {
  const transform = await importFunction<(value: Value, context: object) => unknown>(file, 'transform')
  return async (value, context) => fromUser(await transform(value, context))
}

/** What ops need of Node. They are handed it and do not import it, because the app's sandboxed page loads them too. */
export const host = { checkSize, loadTokenizer, loadTransform }

export type Host = typeof host
