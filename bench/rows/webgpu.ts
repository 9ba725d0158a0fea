import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { electronCommand } from '../../engine/cli/electron/launch.js'
import { hasDisplay } from '../../engine/cli/electron/system.js'
import type { AdapterSummary } from '../../engine/collate/device.js'
import { packageRoot } from '../../engine/runtime/locations.js'
import type { BenchRow, Measurement } from '../row.js'

export type Probe =
  | { what: 'adapter' }
  | { what: 'ring' | 'ipc'; batches: number }
  | { what: 'epoch'; device: 'cpu' | 'webgpu'; photos: string; samples: number }

export type ProbeReply = { result: AdapterSummary | Measurement } | { error: string }

async function ask<Result>(electron: ChildProcess, probe: Probe): Promise<Result> {
  const answered = new AbortController()
  const { signal } = answered
  electron.send(probe)
  const exited = once(electron, 'exit', { signal }).then(() => [{ error: 'Electron exited.' }])
  const [reply] = (await Promise.race([once(electron, 'message', { signal }), exited])) as [ProbeReply]
  answered.abort()
  if ('error' in reply) throw new Error(reply.error)
  return reply.result as Result
}

/** Every contender runs in one Electron process, with the app's own hidden window. */
const webgpu: BenchRow = async (context) => {
  if (!hasDisplay()) throw new Error('This row needs a display. "npm run bench" provides one.')
  const entry = path.join(packageRoot, 'dist/bench/gpu/main.js')
  const { program, args, env } = electronCommand([entry, `--user-data-dir=${path.join(context.scratch, 'electron')}`])
  const electron = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] })
  const exited = once(electron, 'exit')
  const contender = (name: string, probe: Probe) => ({ name, measure: () => ask<Measurement>(electron, probe) })
  try {
    const { name, software } = await ask<AdapterSummary>(electron, { what: 'adapter' })
    context.report('WebGPU adapter', `${name}, ${software ? "software: these are not a GPU's speeds" : 'hardware'}`)
    const batches = context.quick ? 2 : 12
    await context.compare({
      title: `Batches of 64 photos' pixels, from worker memory (${name})`,
      unit: 'MB/s',
      better: 'higher',
      ours: contender('Ring file, into a GPU buffer', { what: 'ring', batches }),
      peers: [{ ...contender('Electron IPC, only as far as the window', { what: 'ipc', batches }), target: 3 }],
    })
    const samples = context.quick ? 8 : software ? 96 : 2000
    const epoch = { what: 'epoch', photos: context.photos(), samples } as const
    await context.compare({
      title: `Photos through crop, flip and normalize (${name})`,
      unit: 'images/s',
      better: 'higher',
      ours: contender(`WebGPU${software ? ' in software' : ''}`, { ...epoch, device: 'webgpu' }),
      peers: [contender('CPU', { ...epoch, device: 'cpu' })],
    })
  } finally {
    if (electron.connected) electron.disconnect()
    await exited
  }
}

export default webgpu
