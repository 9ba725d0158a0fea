import type { Flag } from '../checks/check.js'

export interface CopyWording {
  kind: string
  /** Whether a copy stays when the set is excluded. The first always does. */
  stays?: (position: number) => boolean
  /** Describes a copy in terms of `other`, which is on the opposite side of staying. */
  describe: (position: number, other: number) => string
}

/** A flag for each copy in a set, those that stay included, so that they can be seen side by side. */
export function flagCopies(copies: number[], { kind, stays, describe }: CopyWording): Flag[] {
  const [original] = copies
  const keeps = (position: number): boolean => position === original || (stays?.(position) ?? false)
  const surplus = copies.find((position) => !keeps(position))
  if (surplus === undefined) return []
  return copies.map((at) => {
    const related = keeps(at) ? surplus : original
    return { kind, at, message: describe(at, related), set: original, keep: keeps(at), related }
  })
}
