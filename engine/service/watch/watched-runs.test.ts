import { utimesSync } from 'node:fs'
import { hostname } from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { run, scratchFolder } from '../../testing/environment.js'
import type { WatchedRun } from '../calls/watch.js'
import { spawnService } from '../transport/client.js'
import { WatchedRuns } from './watched-runs.js'

function runningReport(id: string, pid: number, host = hostname()): string {
  const script = { command: ['torchrun', '--standalone', 'src/train.py'], cwd: '.', python: null }
  const progress = { state: 'running', startedAt: new Date().toISOString(), seconds: 1, loaders: [] }
  return JSON.stringify({ format: 'batchscope-watch', version: 1, id, pid, host, ...script, ...progress })
}

test('over standard streams, a killed watch is told from a live one, and a damaged report hides no other', async () => {
  const dataFolder = scratchFolder({
    'watched/1.json': runningReport('1', run(process.execPath, ['--version']).pid),
    'watched/2.json': runningReport('2', process.pid),
    'watched/3.json': '{',
  })
  const service = spawnService({ dataFolder, onEvent: () => undefined })
  onTestFinished(() => service.close())
  const stateOf = async (id: string) => {
    const following = new AbortController()
    const shown = await new Promise<WatchedRun>((onProgress, reject) => {
      service.call('watch.show', id, { signal: following.signal, onProgress }).catch(reject)
    })
    following.abort()
    return shown.state
  }

  expect(await service.call('watch.runs')).toMatchObject([
    { id: '2', title: 'train.py' },
    { id: '1', title: 'train.py' },
  ])
  expect([await stateOf('1'), await stateOf('2')]).toEqual(['stopped', 'live'])
  await expect(stateOf(path.join('..', 'runs'))).rejects.toMatchObject({ code: 'USAGE' })
})

test('a run on another node of a shared home is named for it, and is live for as long as it reports', async () => {
  const dataFolder = scratchFolder({ 'watched/1.json': runningReport('1', 0, 'another-node') })
  const runs = new WatchedRuns(dataFolder)
  expect(await runs.read('1')).toMatchObject({ state: 'live', elsewhere: 'another-node' })
  utimesSync(path.join(dataFolder, 'watched/1.json'), 0, 0)
  expect(await runs.read('1')).toMatchObject({ state: 'stopped' })
})
