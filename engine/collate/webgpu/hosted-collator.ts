import { read } from 'node:fs'
import { promisify } from 'node:util'
import { BatchscopeError, reviveError } from '../../errors/errors.js'
import type { Extent, RingFile } from '../../runtime/ring-file.js'
import { byteCount } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import type { AdapterSummary, DeviceCollator, DeviceJob, DeviceMetrics } from '../device.js'
import type { Host, HostMessage, HostStarter } from './host.js'

const START_TIMEOUT_MS = 60_000
const USE_THE_CPU = 'Set collate.device to "cpu", or check the graphics driver and try again.'
const readAsync = promisify(read)

interface Waiter {
  resolve(): void
  reject(error: BatchscopeError): void
}

interface Call {
  job: DeviceJob
  result: Extent
  waiter?: Waiter
}

/** Sends jobs to a host in another process. If that host is lost, one more is started and given the open jobs. */
export class HostedCollator implements DeviceCollator {
  private host?: Host
  private ready = false
  private opening?: Waiter
  private startTimer?: NodeJS.Timeout
  private failure?: BatchscopeError
  private closing?: Promise<void>
  private nextId = 0
  private readonly calls = new Map<number, Call>()
  /** What must end before the ring's descriptor is closed. */
  private readonly unsettled = new Set<Promise<unknown>>()
  private adapter?: AdapterSummary
  private readonly totals = { uploadMs: 0, computeMs: 0, readbackMs: 0, restarts: 0 }

  private constructor(
    readonly ring: RingFile,
    private readonly startHost: HostStarter,
  ) {}

  /** Takes over the ring, and closes it if no device can be opened. */
  static async open(ring: RingFile, startHost: HostStarter): Promise<HostedCollator> {
    const collator = new HostedCollator(ring, startHost)
    try {
      await new Promise<void>((resolve, reject) => {
        collator.opening = { resolve, reject }
        collator.start()
      })
      return collator
    } catch (error) {
      await collator.close()
      throw error
    }
  }

  async collate(job: DeviceJob, into?: Uint8Array): Promise<Tensor> {
    if (this.failure) throw this.failure
    const { dtype, quantization } =
      job.kind === 'image' ? { dtype: job.dtype, quantization: undefined } : job.samples[0]
    const shape = [job.samples.length, ...job.shape]
    const bytes = into ?? new Uint8Array(byteCount(dtype, shape))
    if (bytes.length > 0) await this.track(this.fill(job, bytes))
    return new Tensor(dtype, shape, bytes, quantization)
  }

  metrics(): DeviceMetrics {
    return { adapter: this.adapter!, ...this.totals }
  }

  close(): Promise<void> {
    this.fail(new BatchscopeError('CLOSED', 'The GPU collator is closed.'))
    return (this.closing ??= Promise.allSettled(this.unsettled).then(() => this.ring.close()))
  }

  private async fill(job: DeviceJob, bytes: Uint8Array): Promise<void> {
    // Padded batches vary in size, and rounding up lets them reuse each other's extents.
    const call: Call = { job, result: this.ring.allocate(2 ** Math.ceil(Math.log2(bytes.length))) }
    const id = this.nextId++
    try {
      await new Promise<void>((resolve, reject) => {
        call.waiter = { resolve, reject }
        this.calls.set(id, call)
        this.send(id, call)
      })
      const started = performance.now()
      for (let done = 0; done < bytes.length;) {
        const { bytesRead } = await readAsync(this.ring.fd, bytes, done, bytes.length - done, call.result.offset + done)
        if (bytesRead === 0) throw new BatchscopeError('IO_FAILED', 'The GPU wrote only part of a batch.')
        done += bytesRead
      }
      this.totals.readbackMs += performance.now() - started
    } finally {
      this.ring.release(call.result)
    }
  }

  private send(id: number, { job, result }: Call): void {
    if (!this.ready) return
    this.host?.setBusy?.(true)
    this.host?.send({ id, job, resultOffset: result.offset })
  }

  private start(): void {
    const host = this.startHost((message) => {
      if (this.host === host) this.receive(message)
    })
    this.host = host
    this.startTimer = setTimeout(() => this.recover('it did not start within a minute'), START_TIMEOUT_MS)
  }

  private receive(message: HostMessage): void {
    if (message.kind === 'lost') return this.recover(message.reason)
    if (message.kind === 'ended') return this.fail(reviveError(message.error))
    if (message.kind === 'ready') {
      this.begin(message.adapter)
    } else {
      const waiter = this.calls.get(message.id)?.waiter
      this.calls.delete(message.id)
      if (message.kind === 'failed') {
        waiter?.reject(reviveError(message.error))
      } else {
        for (const stage of ['uploadMs', 'computeMs', 'readbackMs'] as const) this.totals[stage] += message.times[stage]
        waiter?.resolve()
      }
    }
    this.host?.setBusy?.(this.calls.size > 0)
  }

  private begin(adapter: AdapterSummary): void {
    clearTimeout(this.startTimer)
    // After a driver crash, Chromium may offer SwiftShader in the GPU's place.
    if (this.adapter && this.adapter.name !== adapter.name) {
      const change = `The adapter ${this.adapter.name} was lost, and only ${adapter.name} is left.`
      return this.fail(new BatchscopeError('GPU_LOST', `${change}\n${USE_THE_CPU}`))
    }
    this.adapter = adapter
    this.ready = true
    this.opening?.resolve()
    for (const [id, call] of this.calls) this.send(id, call)
  }

  private recover(reason: string): void {
    if (this.totals.restarts > 0) {
      return this.fail(
        this.adapter
          ? new BatchscopeError('GPU_LOST', `The GPU failed a second time: ${reason}.\n${USE_THE_CPU}`)
          : new BatchscopeError('GPU_UNAVAILABLE', `WebGPU could not start: ${reason}.\n${USE_THE_CPU}`),
      )
    }
    this.totals.restarts++
    this.stopHost()
    // The old host may write for a moment more, so its extents are never used again.
    for (const call of this.calls.values()) call.result = this.ring.allocate(call.result.byteLength)
    this.start()
  }

  private fail(error: BatchscopeError): void {
    this.failure ??= error
    this.stopHost()
    this.opening?.reject(error)
    for (const { waiter } of this.calls.values()) waiter?.reject(error)
    this.calls.clear()
  }

  private stopHost(): void {
    const { host } = this
    clearTimeout(this.startTimer)
    this.host = undefined
    this.ready = false
    if (host) void this.track(host.stop())
  }

  private async track(work: Promise<void>): Promise<void> {
    this.unsettled.add(work)
    await work.finally(() => this.unsettled.delete(work))
  }
}
