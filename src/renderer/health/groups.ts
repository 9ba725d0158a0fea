import type { Finding } from '../../../engine/inspect/health/report/report.js'

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item])
}

/** What excluding or restoring a whole kind of finding does, in view of the other kinds. */
export class Groups {
  private readonly byKind = new Map<string, Finding[]>()
  /** For each sample with copies, all of them, whichever kinds of finding tie them together. */
  private readonly copies = new Map<string, Set<string>>()
  /** The keys that each group's own button excluded. */
  private readonly excludedBy = new Map<string, string[]>()

  constructor(findings: readonly Finding[]) {
    const sets = new Map<string, string[]>()
    for (const finding of findings) {
      append(this.byKind, finding.kind, finding)
      if (finding.set !== undefined) append(sets, `${finding.kind} ${finding.set}`, finding.key)
    }
    for (const keys of sets.values()) {
      const joined = new Set(keys.map((key) => this.copies.get(key) ?? [key]))
      const family = new Set([...joined].flatMap((each) => [...each]))
      for (const key of family) this.copies.set(key, family)
    }
  }

  findings(kind: string): Finding[] {
    return this.byKind.get(kind) ?? []
  }

  /**
   * The keys that excluding a group adds. Where the copy that would have stayed is excluded, the next takes its place.
   * The last copy of a sample always stays, unless this group finds fault with every copy at once.
   */
  surplus(kind: string, excluded: ReadonlySet<string>): string[] {
    const remaining = this.findings(kind).filter(({ key }) => !excluded.has(key))
    const setsWithSurvivor = new Set(remaining.filter(({ keep }) => keep).map(({ set }) => set))
    const keys = new Set<string>()
    for (const { key, set, keep } of remaining) {
      if (set !== undefined && !setsWithSurvivor.has(set)) setsWithSurvivor.add(set)
      else if (!keep) keys.add(key)
    }
    for (const family of new Set(this.copies.values())) {
      const left = [...family].filter((key) => !excluded.has(key))
      if (left.length < family.size && left.every((key) => keys.has(key))) keys.delete(left[0])
    }
    return [...keys]
  }

  noteExcluded(kind: string, keys: string[]): void {
    const taken = new Set(keys)
    for (const [other, own] of this.excludedBy)
      this.excludedBy.set(
        other,
        own.filter((key) => !taken.has(key)),
      )
    this.excludedBy.set(kind, [...(this.excludedBy.get(kind) ?? []), ...keys])
  }

  /** The keys that restoring a group takes back: none that another excluded group also finds fault with. */
  restorable(kind: string, excluded: ReadonlySet<string>): string[] {
    const inForce = (each: string): string[] => (this.excludedBy.get(each) ?? []).filter((key) => excluded.has(key))
    const faulty = (each: string): string[] => [
      ...this.findings(each)
        .filter(({ keep }) => !keep)
        .map(({ key }) => key),
      ...inForce(each),
    ]
    // After a restart, all that is known of a group is that nothing of it is left to exclude.
    const holds = (other: string): boolean =>
      inForce(other).length > 0 || (inForce(kind).length === 0 && this.surplus(other, excluded).length === 0)
    const held = new Set([...this.byKind.keys()].filter((other) => other !== kind && holds(other)).flatMap(faulty))
    const keys = new Set(faulty(kind).filter((key) => excluded.has(key) && !held.has(key)))
    return [...keys]
  }
}
