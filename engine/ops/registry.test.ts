import path from 'node:path'
import vm from 'node:vm'
import { build } from 'vite'
import { expect, it } from 'vitest'
import { Tensor } from '../index.js'
import { moduleFile, numbers } from '../loader/testing/loaders.js'
import { fixedOps, opSchema, opSchemas } from './schemas.js'
import { batchOf } from './testing/batches.js'

const fixed = (...ops: object[]) => fixedOps(ops.map((op) => opSchema.parse(op)))

it('loads where there is no Node, as in the sandboxed page', async () => {
  const lib = { entry: path.join(import.meta.dirname, 'schemas.ts'), formats: ['iife' as const], name: 'registry' }
  const rolldownOptions = { external: /^node:/ }
  const built = await build({
    configFile: false,
    logLevel: 'silent',
    build: { write: false, minify: false, lib, rolldownOptions },
  })
  const [{ code, imports }] = ([built].flat()[0] as { output: { code: string; imports: string[] }[] }).output
  expect(imports).toEqual([])
  expect(vm.runInNewContext(`${code}; Object.keys(registry.opSchemas).join()`)).toBe(Object.keys(opSchemas).join())
})

it('loads in a worker without zod, which would delay the first batch', async () => {
  const lib = { entry: path.join(import.meta.dirname, '../loader/workers/job-runner.ts'), formats: ['es' as const] }
  const rolldownOptions = { external: [/^node:/, /^@/, 'zod'] }
  const built = await build({
    configFile: false,
    logLevel: 'silent',
    build: { write: false, ssr: true, lib, rolldownOptions },
  })
  const [{ imports }] = ([built].flat()[0] as { output: { imports: string[] }[] }).output
  expect(imports).toContain('node:fs')
  expect(imports).not.toContain('zod')
})

it('lists each op under its own name', () => {
  expect(Object.values(opSchemas).map(({ shape }) => shape.op.value)).toEqual(Object.keys(opSchemas))
})

it("evaluates as torchvision's recipe does", () => {
  const normalize = { op: 'normalize', mean: 0.5, std: 0.5 }
  const dropped = ['randomHorizontalFlip', 'randomVerticalFlip', 'colorJitter', 'randomErasing'].map((op) => ({ op }))
  expect(fixed({ op: 'randomResizedCrop', size: 224, interpolation: 'bicubic' }, ...dropped, normalize)).toEqual([
    { op: 'resize', size: 256, interpolation: 'bicubic' },
    { op: 'centerCrop', size: 224 },
    normalize,
  ])
  expect(fixed({ op: 'randomResizedCrop', size: [112, 448] })).toMatchObject([
    { size: [128, 512] },
    { size: [112, 448] },
  ])
  expect(fixed({ op: 'randomCrop', size: 32, padding: 4 })).toEqual([{ op: 'centerCrop', size: 32 }])
})

it('lets a module draw in evaluation only where the config says so', async () => {
  const run = async (body: string, training?: boolean) => {
    const path = moduleFile(`export default (x, { training, random }) => ${body}`)
    const transforms = { x: fixed({ op: 'module', path, training }) }
    return numbers((await batchOf([{ x: 1 }], { transforms, onError: 'skip' })).x)
  }
  expect(await run('training ? random() : x')).toEqual([1])
  expect(await run('random.below(1)', true)).toEqual([0])
  await expect(run('random()')).rejects.toThrow(/draws random numbers in an evaluation split[^]*"training"/)
})

it('keeps all 16 bits of an image through every image op', async () => {
  const image = Tensor.from('uint16', Array(3).fill([0, 0, 65_535, 65_535]).flat(), [3, 1, 4])
  const through = async (op: object) => (await batchOf([{ image }], { transforms: { image: [op] } })).image as Tensor
  expect(await through({ op: 'grayscale' })).toEqual(Tensor.from('uint16', [0, 0, 65_535, 65_535], [1, 1, 1, 4]))
  expect(numbers(await through({ op: 'colorJitter', brightness: [0.5, 0.5], hue: 0.1 })).slice(0, 4)).toEqual([
    0, 0, 32_767, 32_767,
  ])
  const overshooting = numbers(await through({ op: 'resize', size: [1, 16], interpolation: 'bicubic' })).slice(0, 16)
  expect(overshooting).toEqual(overshooting.toSorted((a, b) => a - b))
})
