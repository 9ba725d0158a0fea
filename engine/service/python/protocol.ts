import type { LoaderState } from '../../loader/types.js'
import type { Ranks } from '../../sampling/ranks.js'

/**
 * Exports carry a copy of the client, so the server must keep answering every version that was ever released.
 * Version 1 gave its ranks on opening, and left its place in the epochs to the engine.
 */
export const PROTOCOL_VERSION = 2

interface OnMachine {
  /** The client's place among its process group's ranks on this machine. */
  local?: Ranks | null
}

export interface OpenCall extends Partial<Ranks>, OnMachine {
  call: 'open'
  version: number
  /** A config file's path, or a config. */
  config: unknown
  split: string | null
  /** Replaces `dataset.path`. */
  root: string | null
}

export interface RanksCall extends Ranks, OnMachine {
  call: 'setRanks'
  evenBatches: boolean
}

export type StreamCall = (
  | { call: 'next'; restart: boolean; start?: LoaderState }
  | { call: 'setEpoch'; epoch: number }
  | { call: 'loadState'; state: LoaderState }
) & {
  /** Version 1 says false once it has left its loop. */
  iterating?: boolean
}

/** One line of JSON. Its reply is one line too, with the same `id` and either `error` or the result's keys. */
export type Request = (OpenCall | RanksCall | StreamCall | { call: 'sample'; position: number }) & {
  id: number
  /** The leases of batches that the client no longer looks at. */
  release: number[]
}
