import { readdirSync } from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { openLoader } from '../index.js'
import { AUGMENT, collect, numbers, photoFolder } from '../loader/testing/loaders.js'
import { python, runCli, runPython, scratchFolder } from '../testing/environment.js'

function configFile(config: object, files: Record<string, string> = {}) {
  return path.join(scratchFolder({ 'loader.json': JSON.stringify({ version: 1, ...config }), ...files }), 'loader.json')
}

function readNpz(file: string) {
  const code =
    'import json, sys, numpy; print(json.dumps({k: [str(v.dtype), v.tolist()] for k, v in numpy.load(sys.argv[1]).items()}))'
  return JSON.parse(runPython(code, [file]))
}

const photos = photoFolder(10)
const config = configFile({
  dataset: { path: photos },
  transforms: { image: AUGMENT },
  sampler: { kind: 'shuffle' },
  batchSize: 2,
})

it.skipIf(!python)("writes a rank's batches of an epoch, as NumPy reads them", async () => {
  const out = scratchFolder()
  expect(
    runCli(['dump', config, '--out', out, ...'--epoch 3 --batches 2 --rank 1 --world-size 2'.split(' ')]).status,
  ).toBe(0)
  expect(readdirSync(out)).toEqual(['000000.npz', '000001.npz'])
  const loader = await openLoader(config, { rank: 1, worldSize: 2 })
  loader.setEpoch(3)
  const [, batch] = await collect(loader)
  await loader.close()
  const { image, label, __index__ } = readNpz(path.join(out, '000001.npz'))
  expect([image[0], image[1].flat(3)]).toEqual(['float32', numbers(batch.image)])
  expect([label, __index__]).toEqual([
    ['int64', numbers(batch.label)],
    ['int64', numbers(batch.__index__)],
  ])
})

it.skipIf(!python)('writes text as Unicode, and shows what is missing', () => {
  const rows = '{"text":"naïve 🌼","x":0.5,"meta":{"a":[1]}}\n{"text":null,"x":2.5,"meta":{"b":"c"}}\n'
  const out = scratchFolder()
  expect(
    runCli(['dump', configFile({ dataset: { path: 'rows.jsonl' } }, { 'rows.jsonl': rows }), '--out', out]).status,
  ).toBe(0)
  expect(readNpz(path.join(out, '000000.npz'))).toMatchObject({
    text: ['<U7', ['naïve 🌼', '']],
    text__missing: ['bool', [false, true]],
    meta: ['<U9', ['{"a":[1]}', '{"b":"c"}']],
  })
})

it('exits 2 for bad usage or config and 1 for bad data, with no stack trace', () => {
  const out = scratchFolder()
  const cases = [
    [2, /inside the dataset/, config, '--out', path.join(photos, 'out')],
    [2, /whole number/, config, '--out', out, '--epoch', 'x'],
    [2, /Did you mean "batchSize"/, configFile({ dataset: { path: photos }, batchsize: 1 }), '--out', out],
    [1, /Cannot stack field "image"/, configFile({ dataset: { path: photos } }), '--out', out],
    [1, /gone/, configFile({ dataset: { path: 'gone' } }), '--out', out],
  ] as const
  for (const [status, message, ...args] of cases) {
    const result = runCli(['dump', ...args])
    expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) })
    expect(result.stderr).not.toMatch(/^\s+at /m)
  }
  expect(readdirSync(photos)).toEqual(['cat', 'dog'])
})
