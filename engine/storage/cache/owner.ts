import { createHash } from 'node:crypto'
import { readlinkSync } from 'node:fs'
import { hostname } from 'node:os'

/* Processes share the cache folder, perhaps from several machines. Drafts and leases are named after their owner. */

/** Containers may share a host name, but each numbers its own processes. */
function processSpace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid')
  } catch {
    return ''
  }
}

const MACHINE = createHash('sha256').update(`${hostname()} ${processSpace()}`).digest('hex').slice(0, 12)

export const THIS_PROCESS = `${MACHINE}-${process.pid}`
export const OWNED_NAME = /^([\da-f]{12})-(\d+)(-[\da-f-]{36})?$/

/** Whether the owner of a draft or lease still runs. Undefined for another machine's. */
export function ownerRuns(name: string): boolean | undefined {
  const [, machine, id] = OWNED_NAME.exec(name) ?? []
  if (machine !== MACHINE) return undefined
  try {
    return process.kill(Number(id), 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH'
  }
}
