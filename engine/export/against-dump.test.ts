import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { python, realData, run, runCli, scratchFolder } from '../testing/environment.js'

const STD = 0.25
const ops = [
  { op: 'randomResizedCrop', size: 224 },
  { op: 'randomHorizontalFlip' },
  { op: 'normalize', mean: [0.485, 0.456, 0.406], std: STD },
]
// Rank 1 of 3, as torchrun would say it: 40 samples, in batches of 16, 16 and 8.
const env = { ...process.env, RANK: '1', WORLD_SIZE: '3', OMP_NUM_THREADS: '1' }

function succeeds({ status, stdout, stderr }: ReturnType<typeof run>) {
  expect(status, stderr).toBe(0)
  return stdout
}

/** Exports and dumps the flowers outside the checkout. */
function prepare(jpeg: string) {
  const config = {
    version: 1,
    dataset: { path: path.join(realData, 'flowers') },
    decode: { jpeg },
    transforms: { image: ops },
    sampler: { kind: 'shuffle' },
    batchSize: 16,
  }
  const cwd = scratchFolder({ 'config.json': JSON.stringify(config) })
  for (const epoch of ['0', '1']) {
    const flags = ['--epoch', epoch, '--rank', '1', '--world-size', '3']
    succeeds(runCli(['dump', 'config.json', '--out', `dumps/${epoch}`, ...flags], { cwd }))
  }
  return cwd
}

function exported(cwd: string, target: string) {
  succeeds(runCli(['export', 'config.json', '--to', target, '--out', target], { cwd }))
  return path.join(cwd, target)
}

function comparedInPython(folder: string, target: string): { same: string[]; difference: number }[] {
  const script = path.join(import.meta.dirname, 'testing/against_dump.py')
  const report = JSON.parse(succeeds(run(python, [script, '../dumps'], { cwd: exported(folder, target), env })))
  expect(report).toHaveLength(6)
  return report
}

describe.skipIf(!realData)('exports against dump, over two epochs', () => {
  let fast = ''
  beforeAll(() => void (fast = prepare('fast')))

  test('node gives the same bytes', () => {
    const script = `
      import { writeFileSync } from 'node:fs'
      import { makeLoader } from ${JSON.stringify(pathToFileURL(path.join(exported(fast, 'node'), 'loader.mjs')))}
      const loader = await makeLoader()
      for (const epoch of [0, 1]) {
        let number = 0
        for await (const batch of loader) {
          for (const [name, { bytes }] of Object.entries(batch)) writeFileSync(\`\${epoch}-\${number}-\${name}\`, bytes)
          number++
        }
      }`
    const cwd = scratchFolder({ 'train.mjs': script })
    succeeds(run(process.execPath, ['train.mjs'], { cwd, env }))
    const written = readdirSync(cwd).filter((name) => name !== 'train.mjs')
    expect(written).toHaveLength(2 * 3 * 3)
    for (const name of written) {
      const [epoch, number] = name.split('-')
      // An npz file stores each array's bytes as they are, straight after its header's closing newline.
      const dumped = readFileSync(path.join(fast, 'dumps', epoch, `${number.padStart(6, '0')}.npz`))
      const bytes = readFileSync(path.join(cwd, name))
      const start = dumped.indexOf('\n', dumped.indexOf("'shape'", dumped.indexOf(`${name.slice(4)}.npy`))) + 1
      expect(dumped.subarray(start, start + bytes.length).equals(bytes), name).toBe(true)
      expect(dumped.toString('latin1', start + bytes.length, start + bytes.length + 2)).toBe('PK')
    }
  })

  test.skipIf(!python)('python gives the same bytes', () => {
    for (const { same } of comparedInPython(fast, 'python')) expect(same).toEqual(['__index__', 'image', 'label'])
  })

  test.skipIf(!python).each([
    ['fast', 1.5],
    ['exact', 0.5],
  ])('pytorch gives the same samples, and with jpeg "%s" pixels within a mean of %d levels', (jpeg, levels) => {
    for (const { same, difference } of comparedInPython(jpeg === 'fast' ? fast : prepare(jpeg), 'pytorch')) {
      expect(same).toEqual(expect.arrayContaining(['__index__', 'label']))
      expect(difference * STD * 255).toBeLessThan(levels)
    }
  })
})
