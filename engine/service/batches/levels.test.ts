import { describe, expect, it } from 'vitest'
import type { Field } from '../../dataset/sample.js'
import type { OpConfig } from '../../ops/registry.js'
import { Tensor } from '../../tensor/tensor.js'
import { toLevels } from './levels.js'

const LEVELS = [0, 51, 102, 255]
const normalize = (mean: number | number[], std: number | number[], scale?: boolean | number): OpConfig => ({
  op: 'normalize',
  mean,
  std,
  scale,
})
const image: Field = { name: 'image', kind: 'image', dtype: 'uint8', shape: [null, null, null] }
const module: OpConfig = { op: 'module', path: 'op.mjs' }

describe('toLevels', () => {
  it.each<[string, OpConfig[], (level: number, at: number) => number]>([
    [
      'normalize by channel',
      [normalize([0.2, 0.6], [0.5, 0.25])],
      (level, at) => (at < 2 ? (level / 255 - 0.2) / 0.5 : (level / 255 - 0.6) / 0.25),
    ],
    [
      'normalize twice',
      [normalize(0.5, 2, true), normalize(0.1, 4, false)],
      (level) => ((level / 255 - 0.5) / 2 - 0.1) / 4,
    ],
    [
      'normalize after a cast',
      [{ op: 'cast', dtype: 'float32' }, normalize(0.5, 0.25)],
      (level) => (level / 255 - 0.5) / 0.25,
    ],
    ['normalize on levels', [normalize(128, 64, false)], (level) => (level - 128) / 64],
    ['a module that scales to 0..1', [module], (level) => level / 255],
    ['a module that scales to -1..1', [module], (level) => level / 127.5 - 1],
  ])('undoes %s', (_name, ops, forward) => {
    expect(toLevels(Tensor.from('float32', LEVELS.map(forward), [2, 1, 2]), ops, image).toArray()).toEqual(LEVELS)
  })

  it('stretches 16-bit grey from black to white', () => {
    const sample = Tensor.from(
      'float32',
      LEVELS.map((level) => (1000 + 4 * level) / 65_535),
      [1, 2, 2],
    )
    expect(toLevels(sample, [normalize(0, 1, 65_535)], { ...image, dtype: 'uint16' }).toArray()).toEqual(LEVELS)
  })

  it('leaves the classes of a mask that was cast', () => {
    const sample = Tensor.from('float32', [0, 1], [1, 1, 2])
    expect(toLevels(sample, [{ op: 'cast', dtype: 'float32' }], { ...image, mask: true }).toArray()).toEqual([0, 1])
  })
})
