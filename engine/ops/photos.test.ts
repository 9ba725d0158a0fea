import { readFileSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { openDataset, sampleSeed, type DataLoaderOptions, type Tensor } from '../index.js'
import { collect, loaderOf } from '../loader/testing/loaders.js'
import { python, realData, runTorch, scratchFolder } from '../testing/environment.js'

const ORACLE = `
import json, sys, torch
from torchvision import datasets, transforms as T
folder, out, seeds = datasets.ImageFolder(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
pipelines = {
  "centre": T.Compose([T.Resize(256), T.CenterCrop(224), T.PILToTensor()]),
  "random": T.Compose([T.RandomResizedCrop(224), T.RandomHorizontalFlip(), T.PILToTensor()]),
}
for name, pipeline in pipelines.items():
  with open(f"{out}/{name}", "wb") as file:
    for (image, _), seed in zip(folder, seeds):
      torch.manual_seed(seed)
      file.write(pipeline(image).contiguous().numpy().tobytes())`

const PIPELINES: Record<string, NonNullable<DataLoaderOptions['transforms']>[string]> = {
  centre: [
    { op: 'resize', size: 256 },
    { op: 'centerCrop', size: 224 },
  ],
  random: [{ op: 'randomResizedCrop', size: 224 }, { op: 'randomHorizontalFlip' }],
}

describe.skipIf(!realData || !python)('the flowers, against Pillow and torchvision', () => {
  const flowers = path.join(realData, 'flowers')
  let out: string

  beforeAll(() => {
    out = scratchFolder()
    runTorch(ORACLE, [
      flowers,
      out,
      JSON.stringify(Array.from({ length: 120 }, (_, index) => sampleSeed(0, 0, index, 0))),
    ])
  })

  async function differences(name: string, jpeg: 'fast' | 'exact') {
    const [{ image }] = await collect(
      loaderOf(await openDataset(flowers), {
        batchSize: 120,
        decode: { jpeg },
        transforms: { image: PIPELINES[name] },
      }),
    )
    const { bytes } = image as Tensor
    const expected = readFileSync(path.join(out, name))
    expect(bytes.length).toBe(expected.length)
    let [worst, sum] = [0, 0]
    for (let at = 0; at < bytes.length; at++) {
      const difference = Math.abs(bytes[at] - expected[at])
      worst = Math.max(worst, difference)
      sum += difference
    }
    return { worst, mean: sum / bytes.length }
  }

  it.for(Object.keys(PIPELINES))('%s crops are within 1 level at every pixel with the exact decoder', async (name) => {
    expect((await differences(name, 'exact')).worst).toBeLessThanOrEqual(1)
  })

  it.for(Object.keys(PIPELINES))('%s crops are within a mean of 1.5 levels with the fast decoder', async (name) => {
    expect((await differences(name, 'fast')).mean).toBeLessThanOrEqual(1.5)
  })
})
