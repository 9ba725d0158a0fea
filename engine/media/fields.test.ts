import { readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { exportConfig } from '../export/testing/exports.js'
import { moduleDataset, openDataset, type DataLoaderOptions, type Tensor } from '../index.js'
import { collect, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'
import { python, run, runCli, runTorch, scratchFolder } from '../testing/environment.js'
import { encodePng } from './testing/png.js'

const CLASSES = Array.from({ length: 4 }, () => [0, 7, 7, 0, 3, 3]).flat()
const DEEP = Array.from({ length: 24 }, (_, at) => at * 10)

describe.skipIf(!python)('media fields', () => {
  let root = ''
  let fromDatasets: number[]
  const open = (name: string, options = {}) => openDataset(path.join(root, name), options)
  const batches = async (name: string, options: DataLoaderOptions = {}, dataset = {}) =>
    collect(loaderOf(await open(name, dataset), { workers: 0, batchSize: 8, ...options }))
  const facts = (value: unknown) => [(value as Tensor).dtype, (value as Tensor).shape, numbers(value)]

  beforeAll(() => {
    root = scratchFolder()
    const result = run(python, [path.join(import.meta.dirname, 'testing/media_datasets.py'), root])
    expect(result.status, result.stderr).toBe(0)
    fromDatasets = JSON.parse(result.stdout)
  })

  it.each([
    ['metadata', 'mask', {}],
    ['table/pairs.csv', 'truth', { types: { photo: 'image', truth: 'image' } }],
    ['named.tar', 'mask.png', {}],
    ['unnamed.tar', 'png', {}],
    ['as-rgb.tar', 'seg.png', {}],
    ['hub.parquet', 'annotation', {}],
  ])('finds the mask of %s, and reads its class numbers', async (name, field, options) => {
    const dataset = await open(name, options)
    expect(dataset.fields.filter(({ mask }) => mask)).toMatchObject([{ name: field, shape: [1, null, null] }])
    expect(numbers((await dataset.get(0))[field])).toEqual(CLASSES)
    for (const cache of ['none', 'shared', 'shared'] as const) {
      const [batch] = await collect(loaderOf(dataset, { workers: 0, cache }))
      expect(facts(batch[field])).toEqual(['uint8', [1, 1, 4, 6], CLASSES])
    }
  })

  it('finds the mask of a module', async () => {
    const source = `import { readFileSync } from 'node:fs'
      const read = (name) => readFileSync(${JSON.stringify(path.join(root, 'table'))} + '/' + name)
      const fields = [{ name: 'x', kind: 'image' }, { name: 'y', kind: 'image' }]
      export default { length: 1, fields, get: () => ({ x: read('0.jpg'), y: read('0_m.png') }) }`
    expect(numbers((await (await moduleDataset(moduleFile(source))).get(0)).y)).toEqual(CLASSES)
  })

  it.each(['alone', 'pictures.tar'])('finds no mask in %s', async (name) => {
    const images = (await open(name)).fields.filter(({ kind }) => kind === 'image')
    expect(new Set(images.map(({ mask, shape }) => `${mask} ${shape[0]}`))).toEqual(new Set(['undefined 3']))
  })

  it('keeps the colours of a colour-coded mask, and invents none', async () => {
    const [batch] = await batches('colour-coded.tar', { transforms: { jpg: [{ op: 'resize', size: [7, 11] }] } })
    expect((batch['seg.png'] as Tensor).shape).toEqual([1, 3, 7, 11])
    expect(new Set(numbers(batch['seg.png']))).toEqual(new Set([0, 3, 7, 6, 14]))
  })

  it('stops at a field that may be a mask, until decode.indices says', async () => {
    await expect(batches('unsure.tar')).rejects.toThrow(/Field "png" may hold masks.*"decode.indices"/s)
    const channels = async (name: string, indices: string[]) =>
      ((await batches(name, { decode: { indices } }))[0].png as Tensor).shape[1]
    expect(await channels('unsure.tar', ['png'])).toBe(1)
    expect(await channels('unsure.tar', [])).toBe(3)
    expect(await channels('unnamed.tar', [])).toBe(3)
  })

  it('turns Hugging Face images upright as datasets does, and leaves a folder as ImageFolder does', async () => {
    expect(facts((await batches('hub.parquet'))[0].image)).toEqual(['uint8', [1, 3, 4, 6], fromDatasets])
    const [ignored] = await batches('hub.parquet', { decode: { exif: 'ignore' } }, { fields: ['image'] })
    for (const { image } of [ignored, ...(await batches('turned'))])
      expect((image as Tensor).shape).toEqual([1, 3, 6, 4])
  })

  it.each(['none', 'decoded', 'shared'] as const)('keeps 16-bit grey, with cache %s', async (cache) => {
    const dataset = await open('deep')
    expect(dataset.fields[0]).toMatchObject({ dtype: 'uint16', shape: [1, null, null] })
    const loader = loaderOf(dataset, { workers: 0, batchSize: 3, cache })
    for (const [{ image }] of [await collect(loader), await collect(loader)])
      expect(facts(image)).toEqual(['uint16', [3, 1, 4, 6], [...DEEP, ...DEEP, ...DEEP]])
  })

  it('widens the 8-bit masks among 16-bit ones', async () => {
    const expected = [...CLASSES.map((value) => value * 1000), ...CLASSES]
    expect(facts((await batches('deep-masks.tar'))[0]['mask.png'])).toEqual(['uint16', [2, 1, 4, 6], expected])
  })

  it.each([
    ['mostly-deep', '3.png'],
    ['mostly-shallow', '0.png'],
  ])('refuses the mixed depths of %s, unless told to scale', async (name, key) => {
    await expect(batches(name, { onError: 'skip' })).rejects.toMatchObject({ code: 'MEDIA_MIXED', details: { key } })
    const [{ image }] = await batches(name, { decode: { grey16: 'scale' } })
    expect([(image as Tensor).dtype, (image as Tensor).shape[1]]).toEqual(['uint8', 3])
  })

  it.each([{ batchSize: 1 }, { workers: 1, cache: 'decoded' }, { onError: 'skip', cache: 'encoded' }] as const)(
    'refuses a mix of sample rates, with %o',
    async (options) => {
      await expect(batches('rates', options)).rejects.toMatchObject({
        code: 'MEDIA_MIXED',
        message: expect.stringMatching(/44,100 Hz.*8,000 Hz/),
        details: { key: '1.wav', field: 'audio', stage: 'decode' },
      })
    },
  )

  it("holds every split to train's rate, unless decode.sampleRate gives another", async () => {
    const test = { split: 'test' }
    await expect(batches('split-rates', {}, test)).rejects.toThrow(/44,100 Hz.*8,000 Hz.*"decode.sampleRate"/s)
    expect(await batches('split-rates', { decode: { sampleRate: 44_100 } }, test)).toHaveLength(1)
  })

  it('takes the rate from the clips that are not excluded', async () => {
    const dataset = await open('rates', { exclude: ['0.wav', '2.wav'] })
    expect(dataset.fields[0].sampleRate).toBe(44_100)
    expect(await collect(loaderOf(dataset, { workers: 0 }))).toHaveLength(1)
  })

  it('lists a clip of another rate in the health check', () => {
    const { status, stdout } = runCli(['check', path.join(root, 'rates')])
    expect([status, stdout]).toEqual([1, expect.stringMatching(/1\.wav.*44,100 Hz/)])
  })

  it('gives the same values and refusals in the PyTorch export', async () => {
    const cases: [string, DataLoaderOptions, string[]?][] = [
      ['hub.parquet', { transforms: { image: [{ op: 'randomResizedCrop', size: 5 }] } }],
      ['deep', { transforms: { image: [{ op: 'centerCrop', size: 3 }] } }],
      ['deep-masks.tar', { transforms: { jpg: [{ op: 'randomHorizontalFlip', p: 1 }] } }],
      ['mostly-deep', { decode: { grey16: 'scale' } }],
      ['rates', {}, ['1.wav']],
      ['rates', { onError: 'skip' }],
      ['mostly-shallow', { onError: 'skip' }],
    ]
    const cwd = scratchFolder()
    const expected = []
    for (const [at, [name, options, exclude]] of cases.entries()) {
      const settings = { batchSize: 8, workers: 0, sampler: { kind: 'sequential' }, ...options } as const
      const config = { version: 1, dataset: { path: path.join(root, name), exclude }, ...settings }
      writeFileSync(path.join(cwd, 'config.json'), JSON.stringify(config))
      await exportConfig(path.join(cwd, 'config.json'), 'pytorch', path.join(cwd, `out/${at}`))
      const fields = ([{ __index__, ...batch }]: Record<string, unknown>[]) => Object.values(batch).map(facts)
      expected.push(await batches(name, settings, { exclude }).then(fields, ({ code }) => code))
    }
    const script = `
import json, runpy, sys
sys.path.insert(0, "out/0")
def facts(folder):
    try:
        batch = next(iter(runpy.run_path(f"out/{folder}/loader.py")["make_loader"]()))
    except Exception as error:
        return getattr(error, "code", repr(error))
    del batch["__index__"]
    return [[str(value.dtype)[6:], value.shape, value.flatten().tolist()] for value in batch.values()]
print(json.dumps([facts(folder) for folder in sys.argv[1:]]))`
    expect(JSON.parse(runTorch(script, readdirSync(path.join(cwd, 'out')), { cwd }))).toEqual(expected)
    expect(expected.slice(-2)).toEqual(['MEDIA_MIXED', 'MEDIA_MIXED'])
  })
})

it('knows ground truth by its pixels, and asks about classes of another size', async () => {
  const photo = encodePng({ width: 8, height: 8, channels: 3, pixels: Uint8Array.from({ length: 192 }, (_, at) => at) })
  const classes = (side: number) =>
    encodePng({ width: side, height: side, channels: 1, pixels: new Uint8Array(side * side).fill(7, side) })
  const verdict = async (truth: Uint8Array) => {
    const files = { 'metadata.csv': 'file_name,gt_image_file_name\na.png,b.png\n', 'a.png': photo, 'b.png': truth }
    return (await openDataset(scratchFolder(files))).fields.find(({ name }) => name === 'gt_image')!.mask
  }
  expect([await verdict(classes(8)), await verdict(classes(4))]).toEqual([true, 'unsure'])
  expect(await verdict(photo)).toBeFalsy()
})

it('refuses from its header an image that the workers have no memory for, and does not skip it', () => {
  const picture = encodePng({ width: 3000, height: 3000, channels: 1, pixels: new Uint8Array(3000 * 3000) })
  const dump = (workers: number) => {
    const transforms = { image: [{ op: 'centerCrop', size: 4 }] }
    const config = { version: 1, dataset: { path: 'data' }, transforms, workers, onError: 'skip' }
    const cwd = scratchFolder({ 'data/0.png': picture, 'config.json': JSON.stringify(config) })
    const env = { ...process.env, BATCHSCOPE_MEMORY_LIMIT: '300000000' }
    return runCli(['dump', 'config.json', '--out', 'out'], { cwd, env })
  }
  expect(dump(4)).toMatchObject({ status: 2, stderr: expect.stringMatching(/3000×3000 pixels.*"workers"/s) })
  expect(dump(1).status).toBe(0)
})
