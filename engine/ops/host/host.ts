import { fromUser, importFunction } from '../../dataset/user-module.js'
import { blur } from '../kernels/blur.js'
import { recolour } from '../kernels/recolour.js'
import { logarithm, resample } from '../kernels/sound.js'
import { melAnalyser } from '../kernels/spectrum.js'
import type { Host } from '../pipeline/op.js'
import { checkSize } from './size.js'

export const host: Host = {
  checkSize,
  recolour,
  blur,
  resample,
  melAnalyser,
  logarithm,
  loadTokenizer: async (path) => (await import('./tokenizer.js')).loadTokenizer(path),
  loadJinja: async () => (await import('../text/jinja.js')).compileJinja,
  loadJsonParser: async () => (await import('../../formats/table/json.js')).parseJson,
  async loadTransform(file) {
    const transform = await importFunction<(value: unknown, context: object) => unknown>(file, 'transform')
    return async (value, context) => fromUser(await transform(value, context))
  },
}
