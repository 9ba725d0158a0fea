import { BatchscopeError } from '../errors/errors.js'
import { parseAddress } from '../service/calls/address.js'
import { remoteCaller } from '../service/calls/remote.js'
import type { Service } from '../service/contract.js'
import { KnownMachines } from '../service/remote/known-machines.js'
import { logIn } from '../service/remote/login.js'
import { defaultDataFolder } from '../service/stores/data-folder.js'
import type { PathFlags } from './open-path.js'
import { note, print, warn } from './output.js'

export interface InspectFlags extends PathFlags {
  json?: boolean
  engine?: string
}

function wordsFor({ split, format, python, allowModules, json }: InspectFlags): string[] {
  return Object.entries({ split, format, python, 'allow-modules': allowModules, json }).flatMap(([flag, value]) =>
    value === undefined ? [] : value === true ? `--${flag}` : `--${flag}=${value}`,
  )
}

/** Runs `inspect` on the machine that `location` names, prints what it printed, and gives its exit status. */
export async function inspectRemotely(location: string, flags: InspectFlags, signal: AbortSignal): Promise<number> {
  const address = parseAddress(location)
  const { machine, path } = address
  if (!path) throw new BatchscopeError('USAGE', `${location} names no dataset.\nWrite ssh://${machine}/PATH.`)
  const known = new KnownMachines(defaultDataFolder(), ({ message }) => warn([message]))
  const engine = (flags.engine ?? (await known.find(machine))?.engine) || undefined
  const child = await logIn({ address, engine }, () => undefined, signal)
  try {
    if (flags.engine !== undefined) await known.remember(machine, engine)
    const call = remoteCaller(child).call as Service['call']
    const words = [...wordsFor(flags), '--', await call('machine.locate', path)]
    const { status, stdout, stderr } = await call('machine.inspect', words, { signal })
    if (stdout) print(stdout.trimEnd())
    // Its paths and advice would read as this computer's.
    if (status !== 0) note(`On ${machine}:`)
    if (stderr) note(stderr.trimEnd())
    return status
  } finally {
    await child.close()
  }
}
