import { BatchscopeError, type SerialisedError } from '../../errors/errors.js'

/** What `ssh://[USER@]HOST[:PORT]/PATH` says. */
export interface Address {
  /** `[USER@]HOST[:PORT]`, by which the machine is shown and remembered. */
  machine: string
  /** `[USER@]HOST`, as ssh takes it. */
  destination: string
  port?: number
  path?: string
}

/** How the connection to another machine stands. Once it is `lost`, only the user tries again. */
export interface Link {
  machine: string
  phase: 'connected' | 'reconnecting' | 'lost'
  error?: SerialisedError
}

const SCHEME = /^ssh:\/\//i
/** ssh may put the user and the host into a ProxyCommand, which a shell runs. So neither holds what a shell would read. */
const MACHINE = /^(\w[\w.@+-]*@)?(?:(\w[\w.+-]*)|\[([\da-f:.]+(?:%\w+)?)\])(?::(\d{1,5}))?$/i

/** A login as a cloud's console gives it, with the port before the host or after it. */
const SSH_COMMAND = /^ssh +(?:-p *(\d+) +)?([^\s/]+)(?: +-p *(\d+))?\s*$/

function withoutCommand(text: string): string {
  return text.replace(SSH_COMMAND, (_command, before: string | undefined, host: string, after?: string) =>
    [host, before, after].filter(Boolean).join(':'),
  )
}

export function isAddress(location: string): boolean {
  return SCHEME.test(location)
}

/** The scheme may be left out, the path may follow a colon as for scp, and a plain ssh command will do. */
export function parseAddress(text: string): Address {
  const [, machine, path] = /^([^/]*?):?(\/.*|(?<=:)~.*)?$/s.exec(withoutCommand(text.trimStart()).replace(SCHEME, ''))!
  const match = MACHINE.exec(machine.trimEnd())
  const port = match?.at(4) === undefined ? undefined : Number(match[4])
  if (!match || (port !== undefined && (port < 1 || port > 65_535))) {
    const withoutPassword = machine.replace(/:.*@/s, ':***@')
    throw new BatchscopeError(
      'USAGE',
      `${JSON.stringify(withoutPassword)} is not the name of a machine.\n` +
        'Write ssh://[USER@]HOST[:PORT]/PATH. For an unusual user or host, add a Host to your ssh config and give that name.',
    )
  }
  const destination = `${match.at(1) ?? ''}${match.at(2) ?? match[3]}`
  return { machine: match[0], destination, port, path: path === '/' ? undefined : path }
}
