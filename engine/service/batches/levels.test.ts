import { describe, expect, it } from 'vitest'
import type { OpConfig } from '../../ops/registry.js'
import { Tensor } from '../../tensor/tensor.js'
import { toLevels } from './levels.js'

const LEVELS = [0, 51, 102, 255]
const normalize = (mean: number | number[], std: number | number[]): OpConfig => ({ op: 'normalize', mean, std })
const module: OpConfig = { op: 'module', path: 'op.mjs' }

describe('toLevels', () => {
  it.each<[string, OpConfig[], (level: number, at: number) => number]>([
    [
      'normalize by channel',
      [normalize([0.2, 0.6], [0.5, 0.25])],
      (level, at) => (at < 2 ? (level / 255 - 0.2) / 0.5 : (level / 255 - 0.6) / 0.25),
    ],
    ['normalize twice', [normalize(0.5, 2), normalize(0.1, 4)], (level) => ((level / 255 - 0.5) / 2 - 0.1) / 4],
    ['normalize after a cast', [{ op: 'cast', dtype: 'float32' }, normalize(128, 64)], (level) => (level - 128) / 64],
    ['a module that scales to 0..1', [module], (level) => level / 255],
    ['a module that scales to -1..1', [module], (level) => level / 127.5 - 1],
  ])('undoes %s', (_name, ops, forward) => {
    expect(toLevels(Tensor.from('float32', LEVELS.map(forward), [2, 1, 2]), ops).toArray()).toEqual(LEVELS)
  })
})
