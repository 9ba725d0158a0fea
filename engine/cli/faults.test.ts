import { existsSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { cliPath, run, runCli, scratchFolder } from '../testing/environment.js'

function project(dataset: string, settings: object = {}) {
  const config = { version: 1, dataset: { path: 'data.mjs', format: 'module' }, workers: 1, ...settings }
  return scratchFolder({ 'data.mjs': dataset, 'loader.json': JSON.stringify(config) })
}

describe("a config's dataset module", () => {
  const marking = `import fs from 'node:fs'
    fs.writeFileSync('ran', '')
    export default { length: 1, get: () => ({ x: 'a' }) }`

  it.for([['inspect'], ['head'], ['check'], ['inspect', '--format', 'module']])('is not run by %s unasked', (args) => {
    const cwd = project(marking)
    expect(runCli([...args, 'loader.json'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/data\.mjs.*\n.*--allow-modules/),
    })
    expect(existsSync(path.join(cwd, 'ran'))).toBe(false)
  })

  it.for([
    ['loader.json', '--allow-modules'],
    ['data.mjs', '--format', 'module'],
  ])('is run by head %s %s', (args) => {
    expect(runCli(['head', ...args], { cwd: project(marking) })).toMatchObject({ status: 0, stdout: '{"x":"a"}\n' })
  })
})

it.skipIf(process.platform === 'win32').for([['run'], ['head', '--allow-modules'], ['check', '--allow-modules']])(
  '%s blames no sample when descriptors run out',
  (args) => {
    const leaking = `import fs from 'node:fs'
      export default { length: 4, get(index) {
        const held = []
        try { while (index === 2) held.push(fs.openSync('data.mjs')) } finally { held.forEach((fd) => fs.closeSync(fd)) }
        return { x: 'a' }
      } }`
    const command = ['-c', 'ulimit -n 256; exec "$@"', 'sh', process.execPath, cliPath, ...args, 'loader.json']
    const { status, stdout, stderr } = run('sh', command, { cwd: project(leaking, { onError: 'skip' }) })
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^Error: No more files can be opened.*\n.*ulimit -n/)])
    expect(stdout + stderr).not.toMatch(/exclude|skip|unreadable/i)
  },
)

it('refuses a padded length that cannot fit, though the channels are not known', () => {
  const cwd = project(`export default { length: 1, fields: [{ name: 'clip', kind: 'audio' }], get() {} }`, {
    transforms: { clip: [{ op: 'padOrTrim', length: 2 ** 30 }] },
  })
  expect(runCli(['run', 'loader.json'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('memory'),
  })
})

it('stops once batches of varying size turn out not to fit', () => {
  const cwd = project('export default { length: 64, get: () => ({ x: new Uint8Array(2 ** 20) }) }', {
    batchSize: 4,
    prefetch: 8,
  })
  expect(
    runCli(['run', 'loader.json'], { cwd, env: { ...process.env, BATCHSCOPE_MEMORY_LIMIT: '60000000' } }),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Lower "prefetch"/),
  })
})
