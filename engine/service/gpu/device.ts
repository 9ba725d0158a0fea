import type { DeviceOpener } from '../../collate/device.js'
import type { Host, HostMessage } from '../../collate/webgpu/host.js'
import { HostedCollator } from '../../collate/webgpu/hosted-collator.js'
import { createReachableRing } from './reachable-ring.js'

export type { Host, HostMessage }

/** Collates in processes that `startHost` starts, each of which calls `collateHere` with the ring's path. */
export function deviceOpener(
  startHost: (ringPath: string, report: (message: HostMessage) => void) => Host,
): DeviceOpener {
  return async (expectedBytes) => {
    const { ring, path } = createReachableRing(expectedBytes)
    return HostedCollator.open(ring, (report) => startHost(path, report))
  }
}
