import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { PythonChild } from '../hosted/child.js'
import { projectRoot, python, runCli, runTorch, scratchFolder, warmPython } from '../testing/environment.js'
import { adopt, ADOPTING_MODULE } from './adopt.js'
import type { Adoption } from './types.js'

const file = path.join(projectRoot, 'engine/adopt/testing/loaders.py')

describe.skipIf(!python)('adopting real PyTorch loaders', () => {
  let cwd: string
  let child: PythonChild

  beforeAll(() => {
    cwd = scratchFolder()
    child = new PythonChild(warmPython, ADOPTING_MODULE, { cwd })
  })
  afterAll(() => child.close())

  const adoptTo = (name: string, out: string): Promise<Adoption> =>
    adopt({ file, name }, (use) => use(child), { out, overwrite: false, turnSeconds: 0 })

  async function adopted(name: string) {
    const out = path.join(cwd, name, 'loader.json')
    const adoption = await adoptTo(name, out)
    expect(adoption, adoption.difference).toMatchObject({ same: true, unsupported: [] })
    expect(adoption.speedUp).toBeGreaterThan(0)
    return { ...adoption, config: JSON.parse(readFileSync(out, 'utf8')), files: readdirSync(path.dirname(out)) }
  }

  async function refused(name: string): Promise<Adoption> {
    const adoption = await adoptTo(name, path.join(cwd, name, 'loader.json'))
    expect(adoption).toMatchObject({ same: false, speedUp: null, written: [] })
    expect(existsSync(path.join(cwd, name))).toBe(false)
    return adoption
  }

  it('carries over v2 on tensors, with its own order of padding', async () => {
    const { config, compared } = await adopted('newer')
    expect(compared).toBe(12)
    expect(config.transforms.image).toMatchObject([
      { op: 'resize', size: 36 },
      { op: 'randomCrop', padding: [1, 2, 3, 4], fill: [9, 9, 9] },
      { op: 'normalize', scale: true },
      { op: 'randomErasing', value: [0.5] },
    ])
  })

  it('crops along one side as v2 draws, and divides by 255 last where nothing normalizes', async () => {
    const { config } = await adopted('jittered')
    expect(config.transforms.image[1]).toMatchObject({ op: 'randomCrop', v2: true })
    expect(config.transforms.image.slice(3)).toEqual([
      { op: 'randomVerticalFlip', p: 0.5 },
      { op: 'normalize', mean: 0, std: 1, scale: true },
    ])
  })

  it('carries over warps and padding, from either version', async () => {
    const { config, largestDifference } = await adopted('warped')
    expect(config.transforms.image).toHaveLength(7)
    expect(largestDifference).toBe(0)
  })

  it('carries over colour ops and those within a RandomApply, from either version', async () => {
    const { config, notes } = await adopted('augmented')
    expect(config.transforms.image[5]).toMatchObject({ p: 0.7, transforms: [{ kernelSize: [5, 5] }, { p: 0.5 }] })
    expect(config.transforms.image.at(-1)).toMatchObject({ op: 'randomErasing', value: 'random' })
    expect(notes.join()).toContain('RandAugment was compared in its v2 form')
  })

  it('opens up the transforms of pretrained weights', async () => {
    expect((await adopted('pretrained')).tolerance).toEqual({ largest: 1, mean: 1 })
  })

  it('keeps only the files that ImageFolder listed', async () => {
    const { config, largestDifference } = await adopted('filtered')
    expect(config.dataset.indices).toEqual({ train: { of: 12, keep: '1-5 7-10' } })
    expect(largestDifference).toBe(0)
  })

  it('keeps nested Subsets in their order', async () => {
    const { config, compared } = await adopted('split')
    expect(config.dataset).toMatchObject({ path: '../MNIST/raw/t10k-images-idx3-ubyte', split: 'test' })
    expect(compared).toBe(5)
  })

  it("gives a DistributedSampler's own order", async () => {
    expect((await adopted('distributed')).config).toMatchObject({ seed: 5, sampler: { kind: 'shuffle' } })
  })

  it('carries over weights, and saves QMNIST, whose labels have eight columns', async () => {
    const { config, files } = await adopted('weighted')
    expect(config.sampler).toMatchObject({ kind: 'weighted', replacement: true, numSamples: 9 })
    expect(files).toEqual(['loader.json', 'loader.npz'])
  })

  it('saves an MNIST that the script has changed', async () => {
    const { config, notes } = await adopted('relabelled')
    expect(config.dataset).toMatchObject({ path: 'loader.npz', indices: { train: { of: 20, keep: '3-8' } } })
    expect(notes.join(' ')).toMatch(/another order.*only the 6 samples.*saved as they are now/)
  })

  it("saves a TensorDataset's tensors, and replaces no file", async () => {
    expect((await adopted('tensors')).config).toMatchObject({ batchSize: 1, dataset: { path: 'loader.npz' } })
    writeFileSync(path.join(cwd, 'mine.npz'), 'mine')
    await expect(adoptTo('tensors', path.join(cwd, 'mine.json'))).rejects.toMatchObject({ code: 'FILE_EXISTS' })
    expect(readFileSync(path.join(cwd, 'mine.npz'), 'utf8')).toBe('mine')
  })

  it('writes nothing into the dataset', async () => {
    await expect(adoptTo('filtered', path.join(cwd, 'photos/loader.json'))).rejects.toThrow('inside the dataset')
  })

  it('names every part that it cannot carry over', async () => {
    expect((await refused('foreign')).unsupported.sort()).toEqual(
      // prettier-ignore
      ['AutoAugment', 'Lambda', 'OwnFlip', 'OwnSampler', 'Resize', 'Resize.antialias',
       'Resize.interpolation', 'collate_fn', 'loader', 'target_transform', 'worker_init_fn'],
    )
  })

  it.for([
    ['subclass', 'OwnFolder'],
    ['joined', 'ConcatDataset'],
    ['pillow', 'transform'],
    ['mislabelled', 'ImageFolder.samples'],
    ['splits_as_classes', 'ImageFolder.root'],
    ['unseeded', 'random_split'],
    ['unseeded_rows', 'random_split'],
    ['unseeded_files', 'random_split'],
    ['pair.1.val', 'OwnFolder'],
    ['Parts().loaders["val"]', 'OwnFolder'],
  ])('refuses %s as %s', async ([name, part]) => {
    expect((await refused(name)).unsupported).toEqual([part])
  })

  it('offers the loaders inside what is named, and lets no function train', async () => {
    await expect(refused('pair')).rejects.toMatchObject({ details: { readings: [{ title: 'pair.0' }] } })
    await expect(refused('trains')).rejects.toThrow('began to train')
    expect(existsSync(path.join(cwd, 'checkpoint.pt'))).toBe(false)
  })

  it('finds by comparing what no description shows', async () => {
    expect((await refused('hooked')).difference).toMatch(/"image" of sample 0 differs by up to 2.55 levels/)
  })

  it('prints JSON with two lines that work in the same loop, with nothing installed', () => {
    const run = runCli(['adopt', `${file}:imagenet`, '--out', 'cli.json', '--python', warmPython, '--json'], { cwd })
    expect(run.status, run.stderr).toBe(0)
    const { lines, ...adoption } = JSON.parse(run.stdout) as Adoption
    expect(adoption).toMatchObject({ same: true, compared: 12, unsupported: [], speedUp: expect.any(Number) })
    const loop = 'for images, labels in loader: print(*images.shape, images.dtype, *labels.shape, labels.dtype)'
    const printed = runTorch([...lines, loop, 'print(len(loader.dataset[0]))'].join('\n'), [], { cwd })
    expect(printed).toBe(`${'4 3 24 24 torch.float32 4 torch.int64\n'.repeat(3)}2\n`)
  })
})
