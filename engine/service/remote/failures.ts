import { stripVTControlCharacters } from 'node:util'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'
import { packageVersion } from '../../runtime/locations.js'
import type { Address } from '../calls/address.js'
import type { Ending } from '../transport/child.js'

const SHOWN_LINES = 4
/** ssh's own status. Any other is the remote command's. */
const SSH_FAILED = 255

/** The cause, the fix, and then the last words of ssh or the other machine. */
function failure(code: ErrorCode, cause: string, fix: string, printed = ''): BatchscopeError {
  const lines = stripVTControlCharacters(printed)
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== '')
  const said = lines.slice(-SHOWN_LINES).map((line) => `  ${line.trim().slice(0, 200)}`)
  return new BatchscopeError(code, [cause, fix, ...said].join('\n'))
}

function byHand({ destination, port }: Address): string {
  return `"ssh ${port ? `-p ${port} ` : ''}${destination}"`
}

function install(): string {
  return `Install Batchscope ${packageVersion()} there: pip install its wheel. If it is in a conda or virtual environment, give its path as the engine (for inspect, with --engine).`
}

function sshFailure(address: Address, printed: string): BatchscopeError {
  const { machine } = address
  if (/REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(printed)) {
    const fix = `Someone may be in between. Ask its administrator, and only then remove the old key as ${byHand(address)} describes.`
    return failure('SSH_REFUSED', `The host key of ${machine} has changed.`, fix)
  }
  if (printed.includes('Host key verification failed')) {
    const fix = `Run ${byHand(address)} once in a terminal, check the fingerprint, and accept it.`
    return failure('SSH_REFUSED', `The host key of ${machine} is not known, and was not accepted.`, fix)
  }
  if (/Permission denied [(]|Too many authentication failures/.test(printed)) {
    const fix = `Check the user, and that ${byHand(address)} works. With no terminal to type a password or passphrase in, load a key with ssh-add.`
    return failure('SSH_REFUSED', `${machine} refused the login.`, fix, printed)
  }
  const fix = `Check the name and your network, and that ${byHand(address)} works.`
  return failure('SSH_UNREACHABLE', `Cannot reach ${machine}.`, fix, printed)
}

/** Why ssh ended before the engine had answered. */
export function loginFailure(address: Address, engine: string | undefined, ending: Ending): BatchscopeError {
  const { how, status, printed } = ending
  const { machine } = address
  if (status === undefined) {
    return failure('SSH_REFUSED', `ssh ${how}.`, 'Install the OpenSSH client, or name yours with BATCHSCOPE_SSH.')
  }
  if (status === SSH_FAILED || status === null) return sshFailure(address, printed)
  const isMissing = status === 126 || status === 127
  const where = engine ? `at ${engine}` : 'on the PATH that ssh gives'
  const cause = isMissing
    ? `${machine} has no batchscope ${where}.`
    : `The engine on ${machine} did not start, or is too old.`
  return failure('ENGINE_UNAVAILABLE', cause, install(), printed)
}

export function silenceFailure({ machine }: Address, printed: string): BatchscopeError {
  const fix =
    'If a login script there waits for input or starts another shell, let it do so only in an interactive shell.'
  return failure('ENGINE_UNAVAILABLE', `The engine on ${machine} did not answer.`, fix, printed)
}

export function versionFailure({ machine }: Address, version: string): BatchscopeError {
  return failure(
    'ENGINE_UNAVAILABLE',
    `${machine} has Batchscope ${version}, and this is ${packageVersion()}.`,
    install(),
  )
}

/** Why a connection that worked has ended. */
export function dropFailure({ machine }: Address, { how, status, printed }: Ending): BatchscopeError {
  if (status === SSH_FAILED || status === null) {
    return failure('SSH_UNREACHABLE', `The connection to ${machine} was lost.`, 'Try again once it is back.')
  }
  const fix = 'Try again. If memory ran out there, lower prefetch, batchSize or cacheBytes.'
  return failure('WORKER_FAILED', `The engine on ${machine} ${how}.`, fix, printed)
}
