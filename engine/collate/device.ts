import type { RingFile } from '../runtime/ring-file.js'
import type { Shape } from '../tensor/shape.js'
import type { RingTensor, Tensor } from '../tensor/tensor.js'
import type { Geometry } from '../ops/picture/geometry.js'

/** A uint8 image that a worker has left for the device to finish. */
export interface DeviceImage {
  /** Only the geometry's window, so both of its axes start at 0. `[H, W, C]` if interleaved, else `[C, H, W]`. */
  pixels: RingTensor
  interleaved: boolean
  geometry: Geometry
}

/** Render each image, apply `level × scale[c] + bias[c]` in float32, and stack as `[N, C, H, W]`. */
export interface ImageJob {
  kind: 'image'
  samples: DeviceImage[]
  /** Absent when the levels stay as they are. */
  affine?: { scale: number[]; bias: number[] }
  dtype: 'uint8' | 'float32' | 'float16'
  /** One sample's `[C, H, W]`, the same for all. */
  shape: Shape
}

/** Stack tensors of one dtype and rank. One smaller than `shape` is padded at the end of each axis. */
export interface TensorJob {
  kind: 'tensor'
  samples: RingTensor[]
  shape: Shape
  /** The bytes of one padding element. */
  padding: Uint8Array
}

/** One field of one batch. The loader has already checked that its samples fit together. */
export type DeviceJob = ImageJob | TensorJob

export interface AdapterSummary {
  name: string
  /** A software adapter runs on the CPU: it shows correctness, never a GPU's speed. */
  software: boolean
}

export interface DeviceMetrics {
  adapter: AdapterSummary
  uploadMs: number
  computeMs: number
  readbackMs: number
  /** How often the device was lost and created again. */
  restarts: number
}

/** Collates on a GPU. Several calls may be in flight at once. */
export interface DeviceCollator {
  /** Workers write each job's samples here, and they stay put until its call settles. */
  readonly ring: RingFile
  /** The result has the shape `[N, ...job.shape]`. It lies in `into` when that is given, which has its exact size. */
  collate(job: DeviceJob, into?: Uint8Array): Promise<Tensor>
  /** Totals since it was opened. */
  metrics(): DeviceMetrics
  /** Also closes the ring. */
  close(): Promise<void>
}

/** Opens a collator on Dawn or in the app's hidden window. `expectedBytes` is roughly how large its ring will grow. */
export type DeviceOpener = (expectedBytes: number) => Promise<DeviceCollator>
