import { spawn, spawnSync, type SpawnOptions, type SpawnSyncOptions } from 'node:child_process'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'

export function setupError(message: string): BatchscopeError {
  return new BatchscopeError('ELECTRON_UNAVAILABLE', message)
}

export const isRoot = process.getuid?.() === 0

export function announce(text: string): void {
  process.stderr.write(`${text}\n`)
}

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => existsSync(path.join(folder, program)))
}

/** Runs a set-up step, by default with all of its output on stderr. */
export function runStep(program: string, args: string[], options: SpawnSyncOptions = {}): void {
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options })
  if (status === 0) return
  throw setupError(`This step failed: ${[program, ...args].join(' ')}\nMend what it reported above, and try again.`)
}

/** What a program prints, or '' if it cannot run. */
export function outputOf(program: string, args: string[]): string {
  return spawnSync(program, args, { encoding: 'utf8' }).stdout ?? ''
}

/** Runs a program on this terminal, passes signals on to it, and gives its exit status as a shell would. */
export async function runAttached(program: string, args: string[], options: SpawnOptions = {}): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit', ...options })
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
  const passOn = (signal: NodeJS.Signals): boolean => child.kill(signal)
  for (const signal of signals) process.on(signal, passOn)
  try {
    return await new Promise((resolve, reject) => {
      child.on('error', (error) => reject(setupError(`Cannot start ${program}: ${error.message}`)))
      child.on('exit', (status, signal) => resolve(status ?? 128 + constants.signals[signal ?? 'SIGKILL']))
    })
  } finally {
    for (const signal of signals) process.off(signal, passOn)
  }
}
