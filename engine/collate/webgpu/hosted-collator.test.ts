import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fstatSync, readdirSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { RingFile } from '../../runtime/ring-file.js'
import { projectRoot, run, scratchFolder } from '../../testing/environment.js'
import { startDawnProcess } from './dawn.js'
import type { HostMessage } from './host.js'
import { HostedCollator } from './hosted-collator.js'
import { dawnAdapter } from './testing/adapter.js'
import { tensorCase } from './testing/jobs.js'

const OPEN = `const { openDawn } = await import('./dist/engine/collate/webgpu/dawn.js'); const collator = await openDawn(0);`

/** A collator on real Dawn processes, which the test can kill. */
async function killable(alter: (message: HostMessage, hosts: number) => HostMessage = (message) => message) {
  const ring = RingFile.create(0)
  const pids: number[] = []
  const collator = await HostedCollator.open(ring, (report) => {
    const host = startDawnProcess(ring, (message) => report(alter(message, pids.length)))
    pids.push(host.pid!)
    return host
  })
  const batch = () => tensorCase(ring, 'int32', [[5], [2], [9]])
  return { collator, batch, signal: (name: NodeJS.Signals) => process.kill(pids.at(-1)!, name) }
}

describe.skipIf(!dawnAdapter)('a collator whose host is lost', () => {
  it('finishes the batches in flight on a new host, once', async () => {
    const { collator, batch, signal } = await killable()
    const cases = Array.from({ length: 5 }, batch)
    signal('SIGSTOP')
    const results = cases.map(({ job }) => collator.collate(job))
    signal('SIGKILL')
    expect(await Promise.all(results)).toEqual(cases.map(({ expected }) => expected))
    expect(collator.metrics().restarts).toBe(1)

    signal('SIGKILL')
    const failure = { code: 'GPU_LOST', message: expect.stringMatching(/second time.*\n.*"cpu"/) }
    await expect(collator.collate(batch().job)).rejects.toMatchObject(failure)
    await expect(collator.collate(batch().job)).rejects.toMatchObject(failure)
    await collator.close()
  })

  it('refuses to go on with another adapter', async () => {
    const hardware = { kind: 'ready', adapter: { name: 'a graphics card', software: false } } as const
    const { collator, batch, signal } = await killable((message, hosts) => {
      return message.kind === 'ready' && hosts === 1 ? hardware : message
    })
    signal('SIGKILL')
    await expect(collator.collate(batch().job)).rejects.toThrow(/a graphics card was lost, and only .* is left/)
    await collator.close()
  })

  it('rejects the batches in flight when it is closed, and closes the ring', async () => {
    const { collator, batch, signal } = await killable()
    signal('SIGSTOP')
    const result = expect(collator.collate(batch().job)).rejects.toMatchObject({ code: 'CLOSED' })
    await Promise.all([collator.close(), collator.close(), result])
    expect(() => fstatSync(collator.ring.fd)).toThrow('EBADF')
  })
})

describe.skipIf(!dawnAdapter)('a program that uses Dawn', () => {
  it('exits by itself, silently, without closing the collator', () => {
    const { status, stderr } = run(process.execPath, ['--input-type=module', '-e', OPEN], { cwd: projectRoot })
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
  })

  it('leaves no process and no file when it is killed', async () => {
    const folder = scratchFolder()
    const script = `${OPEN} console.log('open'); setInterval(() => undefined, 1000)`
    const env = { ...process.env, BATCHSCOPE_RING_DIR: folder, BATCHSCOPE_DEBUG: '1' }
    const program = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: projectRoot, env })
    await once(program.stdout, 'data')
    program.kill('SIGKILL')
    // In debug mode Dawn's process shares this pipe, so it ends only when both are gone.
    await once(program.stderr.resume(), 'end')
    expect(readdirSync(folder)).toEqual([])
  })
})
