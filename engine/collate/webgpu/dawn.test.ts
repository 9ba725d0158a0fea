import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import type { ConfigInput } from '../../config/schema.js'
import { realData, runCli, scratchFolder } from '../../testing/environment.js'
import { dawnAdapter } from './testing/adapter.js'
import { onWebGpu, pipelines, trainingPipeline } from './testing/pipelines.js'

function dump(config: ConfigInput, env = process.env) {
  const cwd = scratchFolder({ 'loader.json': JSON.stringify(config) })
  const { status, stderr } = runCli(['dump', 'loader.json', '--out', 'out'], { cwd, env })
  const read = (file: string) => readFileSync(path.join(cwd, 'out', file), 'base64')
  return { status, stderr, batches: status === 0 ? readdirSync(path.join(cwd, 'out')).sort().map(read) : [] }
}

function expectSameDump(config: ConfigInput, batches: number) {
  const onDevice = dump(onWebGpu(config))
  expect(onDevice.status, onDevice.stderr).toBe(0)
  const same = dump(config).batches.map((batch, number) => batch === onDevice.batches[number])
  expect(same).toEqual(Array(batches).fill(true))
  expect(onDevice.batches).toHaveLength(batches)
}

describe.skipIf(!dawnAdapter)('batchscope dump through Dawn', () => {
  it.each([
    'bicubic and padded crops to float16',
    'stacked and padded sequences',
    'colours by chance, and mixed batches',
  ] as const)('equals the CPU for %s', (name) => expectSameDump(pipelines[name](), 3))

  it('runs as one of several ranks on the machine', () => {
    const env = { ...process.env, LOCAL_WORLD_SIZE: '2' }
    const { stderr, batches } = dump(onWebGpu(pipelines['stacked and padded sequences']()), env)
    expect(batches, stderr).toHaveLength(3)
  })

  it.skipIf(!realData)('equals the CPU on COCO, with its objects', () => {
    const { transforms, ...config } = pipelines['warps and filled padding']()
    const warps = transforms!.image.filter(({ op }) => op !== 'pad')
    const dataset = { path: path.join(realData, 'coco-sample'), fields: ['image', 'boxes', 'labels', 'masks'] }
    const image = [{ op: 'randomIoUCrop' } as const, ...warps, { op: 'sanitizeBoundingBoxes' } as const]
    expectSameDump({ ...config, dataset, transforms: { image } }, 3)
  })

  it.skipIf(!realData)('equals the CPU on the flowers', () => {
    expectSameDump(trainingPipeline(path.join(realData, 'flowers'), 96, { batchSize: 50 }), 3)
  })
})

it.runIf(process.platform === 'linux')('fails with no adapter, and never falls back to the CPU', () => {
  const noDriver = path.join(scratchFolder(), 'no-driver.json')
  const config = { ...onWebGpu(pipelines['odd sizes to float32']()), onError: 'skip' } as const
  const { status, stderr } = dump(config, { ...process.env, VK_ICD_FILENAMES: noDriver, VK_DRIVER_FILES: noDriver })
  expect(status).toBe(1)
  expect(stderr).toMatch(/^Error: WebGPU found no adapter\.\n.*"cpu"\.\n$/)
})
