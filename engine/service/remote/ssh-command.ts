import { existsSync } from 'node:fs'
import { BatchscopeError } from '../../errors/errors.js'
import type { Address } from '../calls/address.js'

/** All else is left to the user's own config, and so is what to do about host keys. */
const SETTINGS = [
  'ConnectTimeout=20',
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
  'ClearAllForwardings=yes',
  'ForwardX11=no',
  'RemoteCommand=none',
  // A shared connection is used where one is open. One that began here would outlive the app, or end other sessions with it.
  'ControlMaster=no',
]

/** `BATCHSCOPE_SSH` is a program's path, or words with quotes around those that hold spaces. No shell reads it. */
function sshWords(): string[] {
  const given = process.env.BATCHSCOPE_SSH?.trim() || 'ssh'
  if (/[\\/]/.test(given) && existsSync(given)) return [given]
  return given.match(/(?:"[^"]*"|'[^']*'|\S)+/g)!.map((word) => word.replace(/(["'])(.*?)\1/g, '$2'))
}

/** One word, in sh, csh and fish alike: the last two read `!` or a backslash even inside single quotes. */
function quoted(text: string): string {
  return `'${text.replace(/['!\\]/g, "'\\$&'")}'`
}

/** All that the other machine's login shell is given. A dataset's path is not in it: that is sent to the engine. */
export function remoteCommand(engine?: string): string {
  // `pip install --user` puts it there, and a shell that is not interactive seldom looks.
  if (engine === undefined) return `sh -c 'PATH="$PATH:$HOME/.local/bin"; exec batchscope serve --remote'`
  if (!/^~?\/\P{Cc}+$/u.test(engine)) {
    throw new BatchscopeError(
      'USAGE',
      `The engine ${JSON.stringify(engine)} is not a whole path.\nGive what "which batchscope" prints on that machine.`,
    )
  }
  const word = engine.startsWith('~') ? `~/${quoted(engine.slice(2))}` : quoted(engine)
  // Its environment's Python, or the Node that it needs, lies beside it.
  return `sh -c 'PATH="\${0%/*}:$PATH"; exec "$0" serve --remote' ${word}`
}

export function sshCommand({ destination, port }: Address, engine: string | undefined, mayAsk: boolean): string[] {
  const settings = [...SETTINGS, ...(mayAsk ? [] : ['BatchMode=yes'])].flatMap((setting) => ['-o', setting])
  return [
    ...sshWords(),
    '-T',
    ...settings,
    ...(port ? ['-p', String(port)] : []),
    '--',
    destination,
    remoteCommand(engine),
  ]
}
