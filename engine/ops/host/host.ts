import { fromUser, importFunction } from '../../dataset/user-module.js'
import { blur } from '../kernels/blur.js'
import { recolour } from '../kernels/recolour.js'
import type { Host } from '../pipeline/op.js'
import { checkSize } from './size.js'
import { loadTokenizer } from './tokenizer.js'

export const host: Host = {
  checkSize,
  recolour,
  blur,
  loadTokenizer,
  async loadTransform(file) {
    const transform = await importFunction<(value: unknown, context: object) => unknown>(file, 'transform')
    return async (value, context) => fromUser(await transform(value, context))
  },
}
