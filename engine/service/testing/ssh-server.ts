import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer, type AddressInfo, type Socket } from 'node:net'
import path from 'node:path'
import type { Readable, Writable } from 'node:stream'

const SSHD = '/usr/sbin/sshd'
export const hasSshd = existsSync(SSHD)
export const PASSPHRASE = 'open sesame'

/**
 * OpenSSH's own server on loopback, for this user, with its keys, config and home in `folder`. Its `ssh` command knows
 * the hosts `server`; `inner`, behind that one; `stranger`, whose host key is not known; `changed`, known by another; and `locked`, whose key
 * has a passphrase. Each way of the link takes half of `roundTripMs`.
 */
export async function startSshServer(folder: string, cli: string, roundTripMs = 0) {
  const at = (name: string): string => path.join(folder, name)
  const key = (name: string, passphrase = ''): string => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-C', name, '-f', at(name)])
    return readFileSync(at(`${name}.pub`), 'utf8')
  }
  const home = at('home')
  /** Makes a `batchscope` command there, which notes the id of each process that it becomes. */
  const install = (location: string): string => {
    const file = path.join(home, location)
    mkdirSync(path.dirname(file), { recursive: true })
    writeFileSync(file, `#!/bin/sh\necho $$ >> "$HOME/pids"\nexec "${process.execPath}" "${cli}" "$@"\n`, {
      mode: 0o755,
    })
    return file
  }
  mkdirSync(home)
  const [hostKey, userKey] = [key('host'), key('plain')]
  writeFileSync(at('authorized_keys'), userKey + key('locked', PASSPHRASE))
  writeFileSync(at('known_hosts'), `known ${hostKey}changed ${userKey}`)
  const serverSettings = [
    `HostKey ${at('host')}`,
    `AuthorizedKeysFile ${at('authorized_keys')}`,
    `SetEnv HOME=${home} PATH=/usr/bin:/bin`,
    'AuthenticationMethods publickey',
    'KexAlgorithms curve25519-sha256',
    'PermitUserRC no',
    'StrictModes no',
  ]
  writeFileSync(at('sshd_config'), serverSettings.join('\n'))
  // As root, sshd needs the empty folder that its service would have made.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 })

  const sockets = new Set<Socket>()
  const link = { isUp: true, bytesDown: 0 }
  function carry(from: Readable, to: Writable): void {
    const later = (act: () => unknown): unknown => setTimeout(act, roundTripMs / 2)
    from.on('data', (bytes: Buffer) => later(() => to.write(bytes))).on('close', () => later(() => to.end()))
    to.on('error', () => undefined)
  }
  const server = createServer({ noDelay: true }, (socket) => {
    if (!link.isUp) return void socket.destroy()
    sockets.add(socket)
    const sshd = spawn(SSHD, ['-i', '-e', '-f', at('sshd_config')], { stdio: ['pipe', 'pipe', 'ignore'] })
    carry(socket, sshd.stdin)
    carry(sshd.stdout, socket)
    sshd.stdout.on('data', (bytes: Buffer) => (link.bytesDown += bytes.length))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const clientSettings = [
    ...['Host inner', 'ProxyJump server'],
    ...['Host stranger', 'HostKeyAlias stranger', 'Host changed', 'HostKeyAlias changed'],
    ...['Host locked', `IdentityFile ${at('locked')}`, 'Host * !locked', `IdentityFile ${at('plain')}`],
    ...[
      'Host *',
      'HostName 127.0.0.1',
      `Port ${port}`,
      'HostKeyAlias known',
      'IdentitiesOnly yes',
      'IdentityAgent none',
    ],
    ...[`UserKnownHostsFile ${at('known_hosts')}`, 'GlobalKnownHostsFile /dev/null'],
  ]
  writeFileSync(at('config'), clientSettings.join('\n'))

  const cut = (): void => sockets.forEach((socket) => socket.destroy())
  return {
    /** For `BATCHSCOPE_SSH`. */
    ssh: `ssh -F "${at('config')}"`,
    port,
    home,
    knownHosts: at('known_hosts'),
    link,
    install,
    cut,
    /** The engines that are still running. */
    engines: (): string[] =>
      readFileSync(path.join(home, 'pids'), 'utf8')
        .split('\n')
        .filter((pid) => pid && isRunning(pid)),
    close(): void {
      cut()
      server.close()
    },
  }
}

/** A zombie is not: nothing may be there to reap it. */
function isRunning(pid: string): boolean {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout)
}

export type SshServer = Awaited<ReturnType<typeof startSshServer>>
