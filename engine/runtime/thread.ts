import { setTimeout as delay } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { closeGate, closeGateBlocking, createGate, type Gate } from './thread-gate.js'

const EXIT_WAIT_MS = 30_000
const liveGates = new Set<Gate>()

function closeAllGates(): void {
  for (const gate of liveGates) closeGate(gate)
  for (const gate of liveGates) closeGateBlocking(gate, EXIT_WAIT_MS)
}

/** Flags such as `--input-type` and `-e` apply to the main script alone, and a worker refuses them. */
function inheritedFlags(): string[] | undefined {
  return process.execArgv.some((flag) => flag.startsWith('--input-type')) ? [] : undefined
}

/** A worker thread that is safe to end at any moment, by `stop()` or by `process.exit()`. */
export class Thread {
  readonly worker: Worker
  private readonly gate = createGate()

  /** V8's own limit on the young generation is 48 MB a thread, and our garbage is short-lived. */
  constructor(entry: URL, data: object = {}, youngGenerationMb = 8) {
    this.worker = new Worker(entry, {
      workerData: { ...data, batchscopeGate: this.gate },
      execArgv: inheritedFlags(),
      resourceLimits: { maxYoungGenerationSizeMb: youngGenerationMb },
    })
    if (liveGates.size === 0) process.on('exit', closeAllGates)
    liveGates.add(this.gate)
    this.worker.once('exit', () => {
      liveGates.delete(this.gate)
      if (liveGates.size === 0) process.off('exit', closeAllGates)
    })
  }

  /** Resolves once the thread has exited, and so can no longer write to shared memory. */
  async stop(): Promise<void> {
    while (liveGates.has(this.gate) && !closeGate(this.gate)) await delay(1)
    this.worker.ref()
    await this.worker.terminate()
  }
}
