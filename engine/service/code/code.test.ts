import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { beforeEach, describe, expect, it, vi } from 'vitest'
import { projectRoot, python, scratchFolder, warmPython } from '../../testing/environment.js'
import type { SampleCell } from '../calls/batches.js'
import { FIRST_BATCH, startClient, TRANSPORTS } from '../testing/client.js'

const textIn = (name: string): string => readFileSync(path.join(projectRoot, 'engine/hosted/testing', name), 'utf8')

/** `ending` runs as the last lines of the file. */
function programs(name = 'programs.py', ending = ''): string {
  return path.join(scratchFolder({ 'programs.py': textIn('programs.py'), [name]: textIn(name) + ending }), name)
}

function pixelsOf({ preview }: SampleCell): number[] {
  return preview.kind === 'image' ? [...preview.raster.pixels] : []
}

const textOf = ({ preview }: SampleCell) => ('text' in preview ? preview.text : preview.kind)

describe.skipIf(!python)("the user's own Python", { timeout: 180_000 }, () => {
  beforeEach(() => void vi.stubEnv('BATCHSCOPE_PYTHON', warmPython))

  it('offers the names in a file, and runs nothing without consent', async () => {
    const folder = scratchFolder({ 'a.py': 'open("ran", "w")\nrows = TensorDataset()\n' })
    const client = await startClient({ consents: () => false })
    const { status } = await client.open(path.join(folder, 'a.py'))
    expect(status).toMatchObject({ error: { details: { readings: [{ title: 'rows' }] } } })
    expect(client.events.filter(({ kind }) => kind === 'consent')).toEqual([])
    expect((await client.open(path.join(folder, 'a.py:rows'))).status).toMatchObject({
      error: { code: 'CONSENT_NEEDED' },
    })
    expect(readdirSync(folder)).toEqual(['a.py'])
  })

  it("shows the real DataLoader's batch, as pictures, and each transform", async () => {
    const oracle = path.join(scratchFolder(), 'oracle.json')
    const file = programs(
      'photos.py',
      `import hashlib, json, pathlib, numpy as np
x, y = next(iter(shuffled()))
crops = [np.asarray(steps[0](picture(i))).ravel().tolist() for i in range(10)]
checksum = hashlib.sha256(x.numpy().tobytes() + y.numpy().tobytes()).hexdigest()[:8]
pathlib.Path(${JSON.stringify(oracle)}).write_text(json.dumps([checksum, crops]))`,
    )
    const client = await startClient()
    const { status, config } = await client.open(`${file}:train_loader`)
    expect(status).toMatchObject({ dataset: { classes: ['cat', 'dog'], code: { batchSize: 4, batches: 3 } } })
    expect(config!.transforms).toEqual({})
    const [checksum, crops] = JSON.parse(readFileSync(oracle, 'utf8')) as [string, number[][]]

    const batch = await client.firstBatch()
    expect(batch).toMatchObject({ checksum, size: 4, batches: 3 })
    const [{ index, cells }] = batch.samples
    expect(textOf(cells[1])).toBe(['cat', 'dog'][index % 2])
    expect(pixelsOf(cells[0]).map((level, at) => Math.abs(level - crops[index][at] / 2) <= 0.5)).toEqual(
      Array(768).fill(true),
    )

    const steps = await client.call('batches.steps', { index, epoch: 0, side: 64 })
    expect(steps.map(({ name }) => name)).toEqual([null, 'CenterCrop', 'ToTensor', 'darken', 'Normalize'])
    expect(pixelsOf(steps[2].cells[0])).toEqual(crops[index])
    expect(pixelsOf(steps[4].cells[0])).toEqual(pixelsOf(cells[0]))
    await expect(client.call('export.preview', 'pytorch')).rejects.toThrow('only its own DataLoader')
    expect(readdirSync(path.dirname(file))).toEqual(['photos.py', 'programs.py'])
  })

  it('shows boxes through v2 transforms and a collate_fn that does not stack', async () => {
    const client = await startClient({ start: TRANSPORTS['over standard streams'] })
    await client.open(`${programs('photos.py')}:detection_loader`)
    const { samples, checksum } = await client.firstBatch()
    expect(checksum, 'the digest of no bytes').not.toBe('e3b0c442')
    expect(samples[1].cells.map(({ name }) => name)).toEqual(['0', '1.boxes', '1.labels'])
    expect(samples[1].cells[0].preview).toMatchObject({ overlay: { objects: Array(2).fill({ box: [20, 4, 30, 12] }) } })
    const steps = await client.call('batches.steps', { index: 0, epoch: 0, side: 64 })
    expect(steps.map(({ name }) => name)).toEqual([null, 'ToImage', 'RandomHorizontalFlip', 'ToDtype'])
  })

  it('pads a stream with its own collate_fn', async () => {
    const client = await startClient()
    const { status } = await client.open(`${programs()}:stream_loader`)
    expect(status).toMatchObject({ dataset: { warnings: [], splits: { train: { length: 12 } } } })
    const last = await client.call('batches.show', {
      position: { ...FIRST_BATCH, batch: 2 },
      side: 64,
      first: 0,
      count: 64,
    })
    expect(last).toMatchObject({ batches: 3, size: 2, entries: [{ name: 'ids', shape: [2, 12] }, { name: 'text' }] })
    expect(textOf((await client.firstBatch()).samples[4].cells[1])).toBe('line 4')
  })

  it('reloads when the file or a module of its own is saved, asking only once', async () => {
    const folder = scratchFolder({
      'a.py': 'from sizes import N\nrows = [(i, "x") for i in range(N)]\n',
      'sizes.py': 'N = 3',
    })
    const client = await startClient()
    const status = async () => (await client.state()).status
    await client.open(path.join(folder, 'a.py:rows'))
    writeFileSync(path.join(folder, 'sizes.py'), 'N = 1 // 0')
    const traceback = expect.stringMatching(/a\.py", line 1[^]*sizes\.py", line 1[^]*ZeroDivisionError/)
    await expect.poll(status, { timeout: 60_000 }).toMatchObject({ error: { message: traceback } })
    writeFileSync(path.join(folder, 'a.py'), 'rows = [1, 2, 3, 4, 5]\n')
    await expect.poll(status, { timeout: 60_000 }).toMatchObject({ dataset: { splits: { train: { length: 5 } } } })
    expect(client.events.filter(({ kind }) => kind === 'consent')).toHaveLength(1)
  })
})
