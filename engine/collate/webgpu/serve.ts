import { BatchscopeError, messageOf, serialiseError } from '../../errors/errors.js'
import type { AdapterSummary } from '../device.js'
import { GpuCollator } from './gpu-collator.js'
import type { HostMessage, HostRequest } from './host.js'

const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|softpipe|basic render|\bwarp\b/i

export function summariseAdapter(
  info: Pick<GPUAdapterInfo, 'vendor' | 'architecture' | 'description' | 'isFallbackAdapter'>,
): AdapterSummary {
  const family = `${info.vendor} ${info.architecture}`.trim()
  return {
    // Dawn's description names the driver, and Chromium's the device or nothing.
    name: family && info.description ? `${family} (${info.description})` : family || info.description || 'unnamed',
    software: info.isFallbackAdapter || SOFTWARE_NAMES.test(`${family} ${info.description}`),
  }
}

export interface HostSetting {
  gpu: GPU | undefined
  ringFd: number
  /** What a user of this host can do when there is no adapter. */
  noAdapterFix: string
  report: (message: HostMessage) => void
}

async function openDevice({ gpu, ringFd, noAdapterFix, report }: HostSetting): Promise<GpuCollator> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' })
  if (!adapter) throw new BatchscopeError('GPU_UNAVAILABLE', `WebGPU found no adapter.\n${noAdapterFix}`)
  // A device has the standard's lowest limits unless it asks for its adapter's.
  const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupsPerDimension } = adapter.limits
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupsPerDimension },
  })
  void device.lost.then(({ message }) => {
    report({ kind: 'lost', reason: `the device was lost (${message.split('\n')[0]})` })
  })
  const collator = await GpuCollator.create(device, ringFd)
  report({ kind: 'ready', adapter: summariseAdapter(adapter.info) })
  return collator
}

/** A host's own side: opens a device, and returns the function that answers each request. */
export function serve(setting: HostSetting): (request: HostRequest) => void {
  const { report } = setting
  const opening = openDevice(setting)
  opening.catch((error: unknown) => {
    if (error instanceof BatchscopeError) report({ kind: 'ended', error: error.toJSON() })
    else report({ kind: 'lost', reason: messageOf(error).split('\n')[0] })
  })

  async function answer({ id, job, resultOffset }: HostRequest): Promise<void> {
    try {
      report({ kind: 'done', id, times: await (await opening).collate(job, resultOffset) })
    } catch (thrown) {
      const error = serialiseError(thrown)
      report(error.code === 'GPU_LOST' ? { kind: 'lost', reason: error.message } : { kind: 'failed', id, error })
    }
  }
  return (request) => void answer(request)
}
