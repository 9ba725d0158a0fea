import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { readRing, writeRing, type Extent } from '../../runtime/ring-file.js'
import type { DeviceJob, DeviceMetrics } from '../device.js'
import { imageProgram } from './image-piece.js'
import { createBindGroupLayout, Lane, LanePool } from './lane.js'
import { splitIntoPieces, wholeWords, type Piece, type PieceLimits } from './piece.js'
import { ENTRY_POINTS, SHADERS, WORKGROUP_SIZE, type EntryPoint } from './shaders.js'
import { tensorProgram } from './tensor-piece.js'

/** One piece can upload while a second computes and a third is read back. */
const LANES = 3
const PREFERRED_BUFFER_BYTES = 32 * 2 ** 20
/** The shaders count bytes in 32 bits, and Electron refuses an ArrayBuffer of 2 GiB. */
const LARGEST_BUFFER_BYTES = 2 ** 30
/** Small enough to stay in the CPU's cache between the ring and the GPU's queue. */
const STAGING_BYTES = 2 ** 20
const ERROR_SCOPES = ['out-of-memory', 'validation', 'internal'] as const

export type StageTimes = Pick<DeviceMetrics, 'uploadMs' | 'computeMs' | 'readbackMs'>

function limitsOf({ limits }: GPUDevice): PieceLimits {
  const chosen = Number(process.env.BATCHSCOPE_GPU_BUFFER_BYTES)
  return {
    bufferBytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, LARGEST_BUFFER_BYTES),
    preferredBytes: chosen > 0 ? chosen : PREFERRED_BUFFER_BYTES,
    workgroups: limits.maxComputeWorkgroupsPerDimension,
  }
}

/** Runs jobs on a `GPUDevice`, from a ring file back into it. It blocks on that file, so it has a process to itself. */
export class GpuCollator {
  private readonly limits: PieceLimits
  private readonly lanes: LanePool
  private readonly staging = new Uint8Array(STAGING_BYTES)
  private queueFreeAt = 0

  private constructor(
    private readonly device: GPUDevice,
    private readonly ringFd: number,
    private readonly pipelines: Map<EntryPoint, GPUComputePipeline>,
    layout: GPUBindGroupLayout,
  ) {
    this.limits = limitsOf(device)
    this.lanes = new LanePool(Array.from({ length: LANES }, () => new Lane(device, layout, this.limits.bufferBytes)))
  }

  static async create(device: GPUDevice, ringFd: number): Promise<GpuCollator> {
    const module = device.createShaderModule({ code: SHADERS })
    const bindings = createBindGroupLayout(device)
    const layout = device.createPipelineLayout({ bindGroupLayouts: [bindings] })
    const compile = async (entryPoint: EntryPoint): Promise<[EntryPoint, GPUComputePipeline]> => [
      entryPoint,
      await device.createComputePipelineAsync({ layout, compute: { module, entryPoint } }),
    ]
    return new GpuCollator(device, ringFd, new Map(await Promise.all(ENTRY_POINTS.map(compile))), bindings)
  }

  /** Writes the batch at `resultOffset` in the ring. Once this settles, it writes there no more. */
  async collate(job: DeviceJob, resultOffset: number): Promise<StageTimes> {
    const pieces =
      job.kind === 'image'
        ? splitIntoPieces(imageProgram(job), this.limits)
        : splitIntoPieces(tensorProgram(job), this.limits)
    const times = { uploadMs: 0, computeMs: 0, readbackMs: 0 }
    const running: Promise<void>[] = []
    const failures: unknown[] = []
    try {
      for (const piece of pieces) {
        const lane = await this.lanes.take()
        const run = this.runPiece(piece, lane, resultOffset, times).catch((error: unknown) => {
          failures.push(error)
          lane.clear()
        })
        running.push(run.finally(() => this.lanes.giveBack(lane)))
        resultOffset += piece.bytes.output
      }
    } finally {
      await Promise.all(running)
    }
    if (failures.length > 0) throw failures[0]
    return times
  }

  private async runPiece(piece: Piece, lane: Lane, resultOffset: number, times: StageTimes): Promise<void> {
    const size = wholeWords(piece.bytes.output)
    const readback = await this.checked(async () => {
      const started = performance.now()
      const { buffers, bindGroup } = lane.fit(piece.bytes)
      this.device.queue.writeBuffer(buffers.table, 0, piece.table)
      this.upload(piece.sources, buffers.input)
      const queuedAt = performance.now()
      times.uploadMs += queuedAt - started
      // All three stages are queued before any is awaited, so timing them leaves the GPU no gap.
      const timed = async (stage: keyof StageTimes, done: Promise<unknown>): Promise<void> => {
        await done
        const now = performance.now()
        times[stage] += now - Math.max(queuedAt, this.queueFreeAt)
        this.queueFreeAt = now
      }
      const uploaded = this.submit(() => undefined)
      const computed = this.submit((encoder) => this.encodePasses(encoder, piece, bindGroup))
      const copied = this.submit((encoder) => encoder.copyBufferToBuffer(buffers.output, 0, buffers.readback, 0, size))
      const mapped = Promise.all([copied, buffers.readback.mapAsync(GPUMapMode.READ, 0, size)])
      await Promise.all([timed('uploadMs', uploaded), timed('computeMs', computed), timed('readbackMs', mapped)])
      return buffers.readback
    })
    const mappedAt = performance.now()
    writeRing(this.ringFd, resultOffset, new Uint8Array(readback.getMappedRange(0, size), 0, piece.bytes.output))
    readback.unmap()
    times.readbackMs += performance.now() - mappedAt
  }

  /** WebGPU reports a failed call only when asked: unasked, the result would be stale bytes. */
  private async checked<T>(queueWork: () => Promise<T>): Promise<T> {
    for (const scope of ERROR_SCOPES) this.device.pushErrorScope(scope)
    const work = queueWork()
    const reports = Promise.all(ERROR_SCOPES.map(() => this.device.popErrorScope()))
    const [, errors] = await Promise.allSettled([work, reports])
    const refusal = errors.status === 'fulfilled' && errors.value.findLast((error) => error !== null)
    if (refusal) {
      throw new BatchscopeError(
        'COLLATE_FAILED',
        `The GPU could not collate a batch: ${refusal.message.split('\n')[0]}\n` +
          'Free some of its memory, or set collate.device to "cpu".',
      )
    }
    try {
      return (await Promise.all([work, reports]))[0]
    } catch (error) {
      if (error instanceof BatchscopeError) throw error
      // With no error in any scope, only the loss of the device fails these calls.
      throw new BatchscopeError('GPU_LOST', `the device was lost (${messageOf(error)})`)
    }
  }

  private upload(sources: Extent[], buffer: GPUBuffer): void {
    let sent = 0
    let filled = 0
    const flush = (): void => {
      this.device.queue.writeBuffer(buffer, sent, this.staging, 0, filled)
      sent += filled
      filled = 0
    }
    for (const { offset, byteLength } of sources) {
      for (let done = 0; done < byteLength;) {
        const count = Math.min(byteLength - done, STAGING_BYTES - filled)
        readRing(this.ringFd, offset + done, this.staging.subarray(filled, filled + count))
        done += count
        filled += wholeWords(count)
        if (filled === STAGING_BYTES) flush()
      }
    }
    if (filled > 0) flush()
  }

  private submit(encode: (encoder: GPUCommandEncoder) => void): Promise<unknown> {
    const encoder = this.device.createCommandEncoder()
    encode(encoder)
    this.device.queue.submit([encoder.finish()])
    return this.device.queue.onSubmittedWorkDone()
  }

  private encodePasses(encoder: GPUCommandEncoder, { passes }: Piece, bindGroup: GPUBindGroup): void {
    const pass = encoder.beginComputePass()
    pass.setBindGroup(0, bindGroup)
    for (const { entryPoint, threads, rows } of passes) {
      pass.setPipeline(this.pipelines.get(entryPoint)!)
      pass.dispatchWorkgroups(Math.min(this.limits.workgroups, Math.ceil(threads / WORKGROUP_SIZE) || 1), rows)
    }
    pass.end()
  }
}
