import type { SerialisedError } from '../../errors/errors.js'
import type { AdapterSummary, DeviceJob } from '../device.js'
import type { StageTimes } from './gpu-collator.js'

/** Holds only offsets and shapes: pixels travel through the ring. */
export interface HostRequest {
  id: number
  job: DeviceJob
  resultOffset: number
}

export type HostMessage =
  | { kind: 'ready'; adapter: AdapterSummary }
  | { kind: 'done'; id: number; times: StageTimes }
  | { kind: 'failed'; id: number; error: SerialisedError }
  /** The device or its process is gone, or never came. `reason` is a clause, such as "the hidden window crashed". */
  | { kind: 'lost'; reason: string }
  /** The host cannot go on, and another would fare no better. */
  | { kind: 'ended'; error: SerialisedError }

/** Another process that holds a GPU device: the app's hidden window, or a Node process with Dawn. */
export interface Host {
  /** Called only after the host has reported `ready`. */
  send(request: HostRequest): void
  /** An idle host must not keep the program from exiting. */
  setBusy?(busy: boolean): void
  stop(): Promise<void>
}

/** Starts a host. `report` is first called after this has returned. */
export type HostStarter = (report: (message: HostMessage) => void) => Host
