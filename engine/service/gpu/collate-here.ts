import { openSync } from 'node:fs'
import type { HostMessage, HostRequest } from '../../collate/webgpu/host.js'
import { serve } from '../../collate/webgpu/serve.js'
import { messageOf } from '../../errors/errors.js'

export type { HostRequest }

/** The side of `deviceOpener` that runs in a window with WebGPU. Returns the function that answers each request. */
export function collateHere(
  gpu: GPU | undefined,
  ringPath: string,
  report: (message: HostMessage) => void,
): (request: HostRequest) => void {
  const noAdapterFix = 'Switch to the CPU, or update the graphics driver and restart the app.'
  try {
    return serve({ gpu, ringFd: openSync(ringPath, 'r+'), noAdapterFix, report })
  } catch (error) {
    report({ kind: 'lost', reason: `the hidden window cannot open the ring file (${messageOf(error)})` })
    return () => undefined
  }
}
