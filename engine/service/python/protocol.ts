import type { LoaderState } from '../../loader/types.js'

/** Exports carry a copy of the client, so the server must keep answering every version that was ever released. */
export const PROTOCOL_VERSION = 1

export interface OpenCall {
  call: 'open'
  version: number
  /** A config file's path, or a config. */
  config: unknown
  split: string | null
  /** Replaces `dataset.path`. */
  root: string | null
  rank: number
  worldSize: number
}

export type LoaderCall = (
  { call: 'next'; restart: boolean } | { call: 'setEpoch'; epoch: number } | { call: 'loadState'; state: LoaderState }
) & {
  /** False once the client has left its loop. */
  iterating: boolean
}

/** One line of JSON. Its reply is one line too, with the same `id` and either `error` or the result's keys. */
export type Request = (OpenCall | LoaderCall) & {
  id: number
  /** The leases of batches that the client no longer looks at. */
  release: number[]
}
