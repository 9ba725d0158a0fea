import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { configJsonSchema } from '../config/json-schema.js'
import { parseConfig, parseSettings } from '../config/parse.js'
import { modulePaths } from '../config/paths.js'
import { Tensor } from '../index.js'
import { moduleFile, numbers } from '../loader/testing/loaders.js'
import { pytestCases } from '../python/testing/pytest.js'
import { python } from '../testing/environment.js'
import { fixedOps, opSchema } from './schemas.js'
import { batchOf } from './testing/batches.js'

const image = Tensor.zeros('uint8', [3, 4, 6])
const NORMALIZE = { op: 'normalize', mean: 0.5, std: 0.5 }
const byChance = (p: number, ...transforms: object[]) => ({ op: 'randomApply', p, transforms })
const through = (...ops: object[]) => batchOf([{ image }], { transforms: { image: ops } })

describe.skipIf(!python)('colour ops and mixing, beside torchvision', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/colour_cases.py'))
})

it.for<[object[], RegExp]>([
  [[NORMALIZE, { op: 'trivialAugmentWide' }], /image\[1\].*needs a uint8 image/],
  [[NORMALIZE, byChance(0, { op: 'randomGrayscale' })], /image\[1\]\.transforms\[0\].*needs a uint8 or uint16/],
  [[byChance(1, { op: 'grayscale' })], /would differ[^]*out of "randomApply"/],
  [[byChance(1, { op: 'colorJitter' }), byChance(1, NORMALIZE)], /image\[1\]\.transforms\[0\].*would differ/],
  [[byChance(1, { op: 'colorJitter' }), { op: 'randomErasing', value: 'random' }], /image\[1\]"[^]*after "normalize"/],
  [[byChance(1, { op: 'colorJitter', hu: 1 })], /Unknown key ".*transforms\[0\]\.hu".*"hue"/],
  [[{ op: 'gaussianBlur', kernelSize: 4 }], /kernelSize" must be odd/],
  [[{ op: 'gaussianBlur', kernelSize: 9 }], /4×6[^]*Lower "kernelSize"/],
  [[{ op: 'randAugment', magnitude: 31 }], /magnitude" must be below/],
  [[{ op: 'mixUp' }], /mixUp[^]*"batchTransforms"/],
])('refuses %j', async ([ops, message]) => {
  await expect(through(...ops)).rejects.toThrow(message)
})

describe('randomApply', () => {
  it('leaves only what is certain to an evaluation split', () => {
    const [resize, blur] = [
      { op: 'resize', size: 8 },
      { op: 'gaussianBlur', kernelSize: 3, sigma: 1 },
    ]
    const certain = byChance(1, resize, { op: 'randAugment' }, blur, { ...blur, sigma: [1, 2] })
    expect(fixedOps(opSchema.array().parse([byChance(0.5, resize), certain]))).toMatchObject([resize, blur])
  })

  it("runs the user's code within it, which the config is known to name", async () => {
    const module = { op: 'module', path: moduleFile('export default async (x) => x + 1') }
    const transforms = { x: [byChance(1, module, byChance(0, module), module), byChance(0, byChance(1, module))] }
    expect(numbers((await batchOf([{ x: 1 }], { transforms })).x)).toEqual([3])
    expect(modulePaths(parseConfig({ version: 1, dataset: { path: '.' }, transforms }))).toContain(module.path)
  })

  it('is in the JSON Schema with the ops that it holds', () => {
    expect(JSON.stringify(configJsonSchema())).toMatch(/"transforms":\{"type":"array","items":\{"\$ref"/)
  })

  it('is refused when nested beyond reason', () => {
    const deep = Array.from({ length: 5000 }).reduce<object>((inner) => byChance(1, inner), { op: 'grayscale' })
    expect(() => parseSettings({ transforms: { image: [deep] } })).toThrow(/nested too deeply/)
  })
})
