import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { exportConfig } from '../../export/testing/exports.js'
import { cliPath, python, runCli, scratchFolder, warmPython } from '../../testing/environment.js'
import { processesRunning, workload } from '../testing/workloads.js'
import { findPython } from '../../hosted/find-python.js'

it('says why a chosen Python cannot be used', async () => {
  await expect(findPython(path.join(scratchFolder(), 'python'))).rejects.toMatchObject({
    code: 'PYTHON_FAILED',
    message: expect.stringContaining('there is no such file'),
  })
})

describe.skipIf(!python)('tune --engine pytorch', () => {
  it("gives PyTorch's settings to the PyTorch export, and leaves the engine's alone", async () => {
    const [folder, temporary] = [scratchFolder(), scratchFolder()]
    const out = path.join(folder, 'tuned.json')
    const flags = ['--engine', 'pytorch', '--step-ms', '2000', '--out', out, '--json', '--python', warmPython]
    const config = workload(320, { workers: 5, onError: 'skip' })
    // The config's dataset is the one to measure, wherever the shell says that a training run finds its own.
    const env = { ...process.env, TMPDIR: temporary, BATCHSCOPE_DATASET: path.join(folder, 'elsewhere') }
    const { stdout, stderr } = runCli(['tune', config, ...flags], { env })
    expect(stderr).toContain('Saved')
    const { config: tuned, choice, engineTrials } = JSON.parse(stdout)
    expect(tuned).toMatchObject({
      workers: 5,
      pytorch: { numWorkers: choice.workers, prefetchFactor: choice.prefetch },
    })
    expect(choice.workers).toBeLessThanOrEqual(1)
    expect(engineTrials[0].samplesPerSecond).toBeGreaterThan(0)
    expect(readdirSync(temporary).filter((name) => name.startsWith('batchscope'))).toEqual([])

    const exported = async (from: string) =>
      readFileSync(path.join(await exportConfig(from, 'pytorch', scratchFolder()), 'loader.py'), 'utf8')
    expect(await exported(config)).toMatch(/not measured/i)
    const measured = await exported(out)
    expect(measured).not.toMatch(/not measured/i)
    expect(measured).toContain(`num_workers=${choice.workers}`)
  })

  it.each(['SIGINT', 'SIGKILL'] as const)('leaves no process behind after %s', async (signal) => {
    const temporary = scratchFolder()
    const env = { ...process.env, TMPDIR: temporary }
    const child = spawn(process.execPath, [cliPath, 'tune', workload(320), '--engine', 'pytorch'], { env })
    const exited = once(child, 'exit')
    try {
      // The child and at least one of its workers.
      await expect.poll(() => processesRunning(temporary).length, { timeout: 90_000, interval: 200 }).toBeGreaterThan(1)
    } finally {
      child.kill(signal)
    }
    expect(await exited).toEqual(signal === 'SIGINT' ? [130, null] : [null, signal])
    await expect.poll(() => processesRunning(temporary), { timeout: 30_000 }).toEqual([])
    expect(readdirSync(temporary).filter((name) => name.startsWith('batchscope'))).toEqual([])
  })
})
