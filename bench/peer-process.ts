import { spawn, type ChildProcessByStdio } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Readable, Writable } from 'node:stream'
import type { Measurement } from './row.js'
import { treeCpu, treeMemory } from './process-tree.js'

/** What either side prints after loading an epoch. */
export interface EpochReport {
  seconds: number
  samples: number
  labelSum: number
  /** One image's dtype and shape, such as "float32 3x224x224". */
  form: string
}

export function describeWork({ samples, labelSum, form }: EpochReport): string {
  return `${samples} samples of ${form}, labels summing to ${labelSum}`
}

export function throughput(report: EpochReport): Measurement {
  return { value: report.samples / report.seconds, work: describeWork(report) }
}

/** A loader in a process of its own, which answers each request with one report and is idle in between. */
export class PeerProcess {
  private readonly child: ChildProcessByStdio<Writable, Readable, Readable>
  private readonly lines: AsyncIterator<string>
  private readonly exited: Promise<unknown>
  private errors = ''

  constructor(command: string, args: string[]) {
    this.child = spawn(command, args, { stdio: 'pipe', env: { ...process.env, HF_HUB_OFFLINE: '1' } })
    this.child.stderr.on('data', (text: Buffer) => (this.errors += text.toString()))
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]()
    this.exited = once(this.child, 'close')
  }

  get pid(): number {
    return this.child.pid!
  }

  /** Loads a whole epoch or its first batch. Our side may warm up first or count its opening, and PyTorch's load nothing. */
  async load(extent: 'epoch' | 'first' | 'warmed' | 'opened' | 'nothing' = 'epoch'): Promise<EpochReport> {
    this.child.stdin.write(`${extent}\n`)
    const line = await this.lines.next()
    if (!line.done) return JSON.parse(line.value) as EpochReport
    await this.exited
    throw new Error(`A contender failed:\n${this.errors}`)
  }

  /** The highest memory of the process and its children during an epoch, in bytes. */
  async peakMemory(): Promise<[bytes: number, report: EpochReport]> {
    let peak = 0
    const timer = setInterval(() => (peak = Math.max(peak, treeMemory(this.pid))), 100)
    const report = await this.load().finally(() => clearInterval(timer))
    return [Math.max(peak, treeMemory(this.pid)), report]
  }

  /** The CPU time of the process and its children so far, in seconds. */
  cpuSeconds(): number {
    return treeCpu(this.pid)
  }

  async close(): Promise<void> {
    this.child.stdin.end()
    await this.exited
  }

  /** Runs `use`, and then closes. */
  async during<Result>(use: (peer: PeerProcess) => Promise<Result>): Promise<Result> {
    try {
      return await use(this)
    } finally {
      await this.close()
    }
  }
}
