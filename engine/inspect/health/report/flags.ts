import type { Flag } from '../checks/check.js'

export const MOST_LISTED_A_KIND = 50_000

/** Plain data, so that it can cross threads. */
export type FlagsByKind = Map<string, { count: number; listed: Flag[] }>

/** Counts every flag, but keeps only so many of a kind: a table may have a gap in each of its million rows. */
export function addFlag(flags: FlagsByKind, flag: Flag): void {
  let kind = flags.get(flag.kind)
  if (!kind) flags.set(flag.kind, (kind = { count: 0, listed: [] }))
  if (++kind.count <= MOST_LISTED_A_KIND) kind.listed.push(flag)
}
