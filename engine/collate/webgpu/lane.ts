import { wholeWords, type Footprint } from './piece.js'

const BINDINGS = ['table', 'input', 'scratch', 'output'] as const
const SMALLEST_BUFFER_BYTES = 2 ** 16

export type LaneBuffers = Record<keyof Footprint | 'readback', GPUBuffer>

export function createBindGroupLayout(device: GPUDevice): GPUBindGroupLayout {
  return device.createBindGroupLayout({
    entries: BINDINGS.map((name, binding) => ({
      binding,
      visibility: GPUShaderStage.COMPUTE,
      buffer: { type: name === 'table' || name === 'input' ? 'read-only-storage' : 'storage' },
    })),
  })
}

/** The buffers of one piece in flight. They only grow, so a steady stream of batches allocates nothing. */
export class Lane {
  private buffers: Partial<LaneBuffers> = {}
  private bindGroup?: GPUBindGroup

  constructor(
    private readonly device: GPUDevice,
    private readonly layout: GPUBindGroupLayout,
    private readonly largestBytes: number,
  ) {}

  fit(bytes: Footprint): { buffers: LaneBuffers; bindGroup: GPUBindGroup } {
    const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage
    const buffers = {
      table: this.grow('table', bytes.table, STORAGE | COPY_DST),
      input: this.grow('input', bytes.input, STORAGE | COPY_DST),
      scratch: this.grow('scratch', bytes.scratch, STORAGE),
      output: this.grow('output', bytes.output, STORAGE | COPY_SRC),
      readback: this.grow('readback', bytes.output, MAP_READ | COPY_DST),
    }
    this.bindGroup ??= this.device.createBindGroup({
      layout: this.layout,
      entries: BINDINGS.map((name, binding) => ({ binding, resource: { buffer: buffers[name] } })),
    })
    return { buffers, bindGroup: this.bindGroup }
  }

  /** Drops the buffers, which may be invalid after a failure. */
  clear(): void {
    for (const buffer of Object.values(this.buffers)) buffer.destroy()
    this.buffers = {}
  }

  private grow(name: keyof LaneBuffers, bytes: number, usage: number): GPUBuffer {
    const current = this.buffers[name]
    if (current && current.size >= bytes) return current
    current?.destroy()
    this.bindGroup = undefined
    // Batches vary in size, and some room to spare saves growing again for the next one.
    const size = Math.min(this.largestBytes, Math.max(SMALLEST_BUFFER_BYTES, wholeWords(bytes * 1.25)))
    return (this.buffers[name] = this.device.createBuffer({ label: name, size, usage }))
  }
}

/** Lends lanes first come, first served. */
export class LanePool {
  private readonly waiting: ((lane: Lane) => void)[] = []

  constructor(private readonly idle: Lane[]) {}

  take(): Promise<Lane> {
    const lane = this.idle.pop()
    return lane ? Promise.resolve(lane) : new Promise((resolve) => this.waiting.push(resolve))
  }

  giveBack(lane: Lane): void {
    const next = this.waiting.shift()
    if (next) next(lane)
    else this.idle.push(lane)
  }
}
