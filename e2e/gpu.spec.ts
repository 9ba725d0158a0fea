import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import path from 'node:path'
import { onWebGpu, pipelines, trainingPipeline } from '../engine/collate/webgpu/testing/pipelines.js'
import type { ConfigInput } from '../engine/config/schema.js'
import { realData, scratchFolder } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { shownBatch } from './support/batches.js'
import { smallTable } from './support/datasets.js'
import { exposeModules, hiddenWindows, runEpoch, type Kills } from './support/gpu.js'

let ringFolder: string
let hasAdapter: boolean
const app = sharedApp(() => ({ path: smallTable(), env: { BATCHSCOPE_RING_DIR: (ringFolder = scratchFolder()) } }))
/** Many small batches, so that a kill always leaves some to build. */
const longEpoch = (): ConfigInput => ({ ...pipelines['odd sizes to float32'](), batchSize: 1, prefetch: 2 })

test.beforeAll(async () => {
  await app.ready()
  await exposeModules(app)
  expect(await hiddenWindows(app), 'the hidden window starts only when it is needed').toEqual([])
  hasAdapter = await app.page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter()))
  if (process.env.BATCHSCOPE_NO_SKIP) expect(hasAdapter, 'CI needs a WebGPU adapter').toBe(true)
})
test.beforeEach(() => test.skip(!hasAdapter, 'There is no WebGPU adapter.'))

async function expectSameAsCpu(config: ConfigInput, kills?: Kills) {
  const onCpu = await runEpoch(app, config)
  const onDevice = await runEpoch(app, onWebGpu(config), kills)
  expect([onCpu.error, onCpu.device, onDevice.error]).toEqual([undefined, undefined, undefined])
  expect(onDevice.batches).toEqual(onCpu.batches)
  // The window's clock ticks in tenths of a millisecond, so one stage of a tiny batch can read as 0.
  const { uploadMs, computeMs, readbackMs, restarts } = onDevice.device!
  expect(uploadMs + computeMs + readbackMs, 'the device did the work').toBeGreaterThan(0)
  return { sizes: onDevice.batches.map(({ size }) => size), restarts, computeMs }
}

test('the flowers have the same samples, crops and pixels as on the CPU', async () => {
  test.skip(!realData, 'BATCHSCOPE_DATA is not set.')
  const config = trainingPipeline(path.join(realData, 'flowers'), 224, { batchSize: 64 })
  const { computeMs, ...run } = await expectSameAsCpu(config)
  expect(run).toEqual({ sizes: [64, 56], restarts: 0 })
  expect(computeMs).toBeGreaterThan(0)
})

for (const [name, config] of Object.entries(pipelines)) {
  test(`${name}: the same as on the CPU`, async () => {
    const { sizes } = await expectSameAsCpu(config())
    expect(sizes.at(-1)).toBeLessThan(sizes[0])
  })
}

test('a batch past the largest buffer is split', async () => {
  const levels = await app.electron.evaluate(async () => {
    const [side, count] = [4096, 65]
    const collator = await built.openHiddenWindow(0)
    const { offset } = collator.ring.allocate(side * side + count)
    // Image n starts n bytes in, so that its last pixel is n, and 65 of them are more than 1 GiB.
    built.writeRing(collator.ring.fd, offset + side * side - 1, Uint8Array.from(Array(count).keys()))
    const last = { start: 0, length: side, resized: side, filter: 'nearest' as const, picks: Int32Array.of(side - 1) }
    const samples = Array.from({ length: count }, (_, image) => ({
      pixels: { dtype: 'uint8' as const, shape: [side, side, 1], offset: offset + image, byteLength: side * side },
      interleaved: true,
      geometry: { x: last, y: last },
    }))
    const batch = await collator.collate({ kind: 'image', samples, dtype: 'uint8', shape: [1, 1, 1] })
    await collator.close()
    return [...batch.bytes]
  })
  expect(levels).toEqual([...Array(65).keys()])
})

for (const victim of ['window', 'GPU process'] as const) {
  test(`no batch is lost or repeated when the ${victim} is killed mid-epoch`, async () => {
    expect(await expectSameAsCpu(longEpoch(), { 3: victim })).toMatchObject({ sizes: Array(11).fill(1), restarts: 1 })
  })
}

test('a second kill is a clear error', async () => {
  const { error } = await runEpoch(app, onWebGpu(longEpoch()), { 1: 'window', 6: 'window' })
  expect(error).toEqual({ code: 'GPU_LOST', message: expect.stringMatching(/second time.*\n.*"cpu"/) })
  expect(await hiddenWindows(app)).toEqual([])
})

test('the app shows a batch from the GPU, and with no adapter offers the CPU', async () => {
  const config = JSON.stringify(onWebGpu(pipelines['odd sizes to float32']()))
  const noAdapter = "Object.defineProperty(navigator, 'gpu', { value: { requestAdapter: async () => null } })"
  const folder = scratchFolder({ 'first.json': config, 'second.json': config, 'no-adapter.cjs': noAdapter })
  await app.open(path.join(folder, 'first.json'))
  await app.show('Batches')
  const onDevice = await shownBatch(app)
  expect(await hiddenWindows(app)).toHaveLength(1)

  const script = await app.electron.evaluate(
    ({ session }, filePath) => session.fromPartition('gpu').registerPreloadScript({ type: 'frame', filePath }),
    path.join(folder, 'no-adapter.cjs'),
  )
  await app.open(path.join(folder, 'second.json'))
  const view = await app.show('Batches')
  await expect(view).toContainText('WebGPU found no adapter')
  await view.getByRole('button', { name: 'Switch to the CPU' }).click()
  expect(await shownBatch(app)).toEqual(onDevice)
  expect(await hiddenWindows(app)).toEqual([])
  await app.electron.evaluate(({ session }, id) => session.fromPartition('gpu').unregisterPreloadScript(id), script)
})

test('the hidden window never shows, loads only its own page, and ends with the main window', async () => {
  const refusal = await app.electron.evaluate(async ({ BrowserWindow }) => {
    await built.openHiddenWindow(0)
    const { session } = BrowserWindow.getAllWindows().find(built.isGpuWindow)!.webContents
    const other = new BrowserWindow({ show: false, webPreferences: { session } })
    const outcome = await other.loadFile('package.json').catch(String)
    other.destroy()
    return outcome
  })
  expect(refusal).toContain('ERR_BLOCKED_BY_CLIENT')
  expect(await hiddenWindows(app)).toEqual([{ visible: false, url: expect.stringMatching(/^file:.*gpu\/page\.html$/) }])
  expect(readdirSync(ringFolder)).toHaveLength(process.platform === 'linux' ? 0 : 1)

  const exited = once(app.electron.process(), 'exit')
  await app.electron.evaluate(({ BrowserWindow }) => {
    setImmediate(() =>
      BrowserWindow.getAllWindows()
        .find((window) => !built.isGpuWindow(window))
        ?.close(),
    )
  })
  expect(await exited).toEqual([0, null])
  await expect.poll(() => readdirSync(ringFolder)).toEqual([])
})
