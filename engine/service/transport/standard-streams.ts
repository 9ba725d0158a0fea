import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import type { Duplex } from 'node:stream'
import { fileURLToPath } from 'node:url'

export interface ServeOptions {
  dataFolder: string
  /** The client is on another machine, and sends something every `HEARTBEAT_MS`. */
  isRemote: boolean
}

export const HEARTBEAT_MS = 5_000
/** sshd may take hours to notice that a laptop has gone to sleep. */
export const SILENCE_MS = 6 * HEARTBEAT_MS

const CHANNEL_FD = 3
/** Longer than the service itself waits for its threads. Only a module that blocks its main thread outlasts this. */
const PATIENCE_MS = 10_000

/**
 * Serves on standard input and output until the input closes, and gives the exit status.
 * A user's module, or a program that it starts, may write to descriptor 1, and Node cannot point that elsewhere.
 * So the service gets a process whose output is this one's standard error, and this one only passes frames on.
 */
export async function serveStandardStreams(options: ServeOptions): Promise<number> {
  const entry = fileURLToPath(new URL('./service-process.js', import.meta.url))
  const child = spawn(process.execPath, [entry, String(CHANNEL_FD), JSON.stringify(options)], {
    stdio: ['ignore', 2, 2, 'pipe'],
    windowsHide: true,
  })
  // Its death, which is what breaks the channel, is reported below.
  const channel = (child.stdio[CHANNEL_FD] as Duplex).on('error', () => undefined)
  process.stdin.pipe(channel).pipe(process.stdout)
  process.stdin.on('error', () => channel.end())
  if (options.isRemote) {
    // Nobody reads the output now, so the service would wait for ever to write it. Without this process it saves, and ends.
    const silence = setTimeout(() => process.exit(1), SILENCE_MS).unref()
    process.stdin.on('data', () => silence.refresh())
  }
  channel.once('finish', () => setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS).unref())
  const [status, signal] = (await once(child, 'close')) as [number, null] | [null, NodeJS.Signals]
  process.stdin.destroy()
  return status ?? 128 + constants.signals[signal]
}
