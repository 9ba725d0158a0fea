import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { runCli, scratchFolder } from '../../testing/environment.js'
import { WAITS_10_MS, workload } from '../../tune/testing/workloads.js'
import { byteCount } from '../commands/tune.js'

function json(...args: string[]) {
  const { status, stdout, stderr } = runCli([...args, '--json'])
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

describe('run', () => {
  it('loads every batch, keeps the phases apart, and traces each worker', () => {
    const file = path.join(scratchFolder(), 'new/trace.json')
    const report = json('run', workload(72, {}, WAITS_10_MS), '--epochs', '2', '--trace', file)
    const epoch = { samples: 72, batches: 5, skipped: 0, seconds: expect.any(Number) }
    expect(report).toMatchObject({ epochs: [epoch, epoch], bottleneck: 'transform' })
    expect([report.firstEpoch.samples, report.steady.samples]).toEqual([56, 72])
    expect(report.peakMemoryBytes).toBeGreaterThan(2 ** 24)
    const events: { name: string; args: { index?: number } }[] = JSON.parse(readFileSync(file, 'utf8')).traceEvents
    expect(new Set(events.filter(({ name }) => name === 'transform').map(({ args }) => args.index)).size).toBe(72)
    expect(events.filter(({ name }) => name === 'step')).toHaveLength(10)
  })

  it('names a slow consumer, and takes a whole step for each batch', () => {
    const report = json('run', workload(48), '--step-ms', '400')
    expect(report).toMatchObject({ bottleneck: 'consumer', steady: null })
    expect(report.epochs[0].seconds).toBeGreaterThan(1.19)
  })

  it("blames work that delays the steps from the consumer's own thread", () => {
    const blocks = '(value) => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5), value)'
    expect(json('run', workload(160, { workers: 0 }, blocks), '--step-ms', '10').bottleneck).toBe('transform')
  })

  it('counts skipped samples and names them, or fails on the first', () => {
    const failing = '(value, { index }) => { if (index === 3) throw new Error("bad"); return value }'
    const skipping = runCli(['run', workload(16, { onError: 'skip' }, failing)])
    expect(skipping.stdout).toMatch(/\n0 +15 +1 +[\d.]+ +1\n[^]*Bottleneck: /)
    expect(skipping.stderr).toMatch(/Skipped .*#3/)
    expect(runCli(['run', workload(16, {}, failing)])).toMatchObject({ status: 1, stdout: '' })
  })
})

describe('tune', () => {
  it('adds workers for a transform that waits, and saves a config that runs', () => {
    const out = path.join(scratchFolder(), 'tuned.json')
    const config = workload(4000, { workers: 1, seed: 7 }, WAITS_10_MS)
    const result = json('tune', config, '--step-ms', '50', '--max-workers', '5', '--no-webgpu', '--out', out)
    expect(result.config).toMatchObject({ batchSize: 16, seed: 7, cache: 'none' })
    expect(result.config.workers).toBeGreaterThan(1)
    expect(result.reason).toContain('against the 320 needed')
    expect(JSON.parse(readFileSync(out, 'utf8')).workers).toBe(result.config.workers)
    expect(runCli(['dump', out, '--batches', '1', '--out', scratchFolder()]).status).toBe(0)
  })

  it('gives a slow consumer the minimum, and changes no split but the tuned one', () => {
    const { config, notes } = json(
      'tune',
      workload(160, { workers: 3, cache: 'encoded' }),
      '--split',
      'test',
      '--step-ms',
      '5000',
      '--no-webgpu',
    )
    expect(config).toMatchObject({ workers: 3, prefetch: 4 })
    expect(config.splits).toEqual({ test: { workers: 1, prefetch: 1, cache: 'none' } })
    expect(notes[0]).toContain("turns off the config's encoded cache")
  })

  it.each([
    [['--memory', '8MiB'], /fits the memory budget of 8.0 MiB.*\nRaise the budget/],
    [['--memory', 'plenty'], /such as 4GiB/],
    [['--budget', '0.001'], /ended before the first trial/],
    [['--workers', '999'], /at most 256/],
    [['--python', 'python3'], /Add --engine pytorch/],
  ])('refuses %j', (flags, message) => {
    expect(runCli(['tune', workload(32), ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    })
  })

  it('never writes inside the dataset', () => {
    const config = workload(32)
    const out = path.join(path.dirname(config), 'data/tuned.json')
    expect(runCli(['tune', config, '--out', out]).stderr).toMatch(/inside the dataset/)
    expect(existsSync(out)).toBe(false)
  })

  it.each([
    ['tune', '--out'],
    ['run', '--trace'],
  ])('%s %s never replaces a file that a pattern names', (command, flag) => {
    const config = JSON.stringify({ version: 1, dataset: { path: 'rows/*.csv' } })
    const cwd = scratchFolder({ 'rows/0.csv': 'a,b\n1,2\n', 'loader.json': config })
    expect(runCli([command, 'loader.json', flag, 'rows/0.csv'], { cwd }).stderr).toMatch(/inside the dataset/)
    expect(readFileSync(path.join(cwd, 'rows/0.csv'), 'utf8')).toBe('a,b\n1,2\n')
  })

  it('reads sizes', () => {
    expect(['4GiB', '4G', '4GB', '1.5 mib', '1000'].map(byteCount)).toEqual([
      2 ** 32,
      2 ** 32,
      4e9,
      1.5 * 2 ** 20,
      1000,
    ])
  })
})
