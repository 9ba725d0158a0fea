import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import { RingTensor, type Tensor } from '../../tensor/tensor.js'
import type { DeviceCollator, DeviceJob } from '../device.js'
import { openDawn } from './dawn.js'
import { dawnAdapter } from './testing/adapter.js'
import { axis, imageCase, noise, place, tensorCase } from './testing/jobs.js'

const mixedSizes = [
  { x: axis(61, 13), y: axis(47, 7) },
  { x: axis(5, 13, 'bicubic'), y: axis(90, 7, 'bicubic') },
  { x: axis(33, 13, 'nearest'), y: axis(3, 7, 'nearest') },
  { x: axis(1, 13), y: axis(1, 7) },
  { x: axis(13, 13), y: axis(7, 7) },
  { x: axis(40, 20, 'bilinear', [-1, -1, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, -1]), y: axis(9, 7) },
  { x: axis(0, 0, 'nearest', Array(13).fill(-1)), y: axis(0, 0, 'nearest', Array(7).fill(-1)) },
]

async function check(collator: DeviceCollator, { job, expected }: { job: DeviceJob; expected: Tensor }) {
  expect(await collator.collate(job)).toEqual(expected)
}

describe.skipIf(!dawnAdapter)('the shaders, on Dawn', () => {
  let collator: DeviceCollator
  beforeAll(async () => void (collator = await openDawn(0)))
  afterAll(() => collator.close())
  afterEach(() => vi.unstubAllEnvs())

  describe.each(['uint8', 'float16', 'float32'] as const)('to %s', (dtype) => {
    it.each([1, 3, 4, 5])('resize, flip and pad images of %i channels to the exact bit', async (channels) => {
      await check(collator, imageCase(collator.ring, mixedSizes, { channels, dtype }))
    })
  })

  it.each(['bool', 'int8', 'float16', 'float32', 'int64', 'float64'] as const)('stack and pad %s', async (dtype) => {
    await check(collator, tensorCase(collator.ring, dtype, [[], [], []]))
    await check(collator, tensorCase(collator.ring, dtype, [[3], [0], [7], [1], [7]]))
    const boxes = ['2,5,1', '3,1,3', '1,2,2'].map((sizes) => sizes.split(',').map(Number))
    await check(collator, tensorCase(collator.ring, dtype, boxes))
  })

  it('give an empty batch for empty sequences', async () => {
    await check(collator, tensorCase(collator.ring, 'int32', [[0], [0]]))
  })

  it('write into the memory that is given, and no further', async () => {
    const { job, expected } = tensorCase(collator.ring, 'uint8', [[3], [2], [1]])
    const slot = new Uint8Array(new SharedArrayBuffer(11)).fill(7)
    await collator.collate(job, slot.subarray(1, 10))
    expect([...slot]).toEqual([7, ...expected.bytes, 7])
  })

  it('keep many batches in flight apart, and time each stage', async () => {
    const cases = Array.from({ length: 12 }, (_, at) => imageCase(collator.ring, mixedSizes.slice(at % 5)))
    await Promise.all(cases.map((one) => check(collator, one)))
    const { uploadMs, computeMs, readbackMs, restarts } = collator.metrics()
    expect(Math.min(uploadMs, computeMs, readbackMs)).toBeGreaterThan(0)
    expect(restarts).toBe(0)
  })

  it('split a batch into pieces whose ends fall inside a word', async () => {
    vi.stubEnv('BATCHSCOPE_GPU_BUFFER_BYTES', '20')
    const small = await openDawn(0)
    await check(small, imageCase(small.ring, mixedSizes, { channels: 1 }))
    await check(small, tensorCase(small.ring, 'uint8', [[3], [0], [7], [1], [7], [5], [2]]))
    await small.close()
  })

  it('take more images than one dispatch has rows', async () => {
    const { job, expected } = imageCase(collator.ring, Array(7).fill({ x: axis(2, 1), y: axis(1, 1) }), { channels: 1 })
    const samples = Array.from({ length: 66_000 }, (_, at) => job.samples[at % 7])
    const { bytes } = await collator.collate({ ...job, samples })
    expect(bytes.findIndex((level, at) => level !== expected.bytes[at % 7])).toBe(-1)
  })

  it('take a sample with more words than one dispatch has threads', async () => {
    const large = noise('uint32', [65_536 * 64 + 5])
    const samples = [place(collator.ring, large)]
    const { bytes } = await collator.collate({
      kind: 'tensor',
      samples,
      shape: large.shape,
      padding: new Uint8Array(4),
    })
    expect(Buffer.compare(bytes, large.bytes)).toBe(0)
  })

  it('refuse a sample that no buffer can hold, and go on working', async () => {
    const geometry = { x: axis(2 ** 16, 1, 'nearest'), y: axis(2 ** 15, 1, 'nearest') }
    const pixels = new RingTensor('uint8', [2 ** 15, 2 ** 16, 1], 0)
    const job: DeviceJob = {
      kind: 'image',
      samples: [{ pixels, interleaved: true, geometry }],
      dtype: 'uint8',
      shape: [1, 1, 1],
    }
    await expect(collator.collate(job)).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining('2.0 GiB'),
    })
    await check(collator, imageCase(collator.ring, mixedSizes))
  })
})
