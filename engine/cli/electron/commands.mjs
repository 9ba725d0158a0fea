import { spawn, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import path from 'node:path'

/** Something that the user must mend. Its message gives the cause, then the fix. */
export class SetupError extends Error {}

export const isRoot = process.getuid?.() === 0

/** @param {string} text */
export function announce(text) {
  process.stderr.write(`${text}\n`)
}

/** @param {string} program */
export function isOnPath(program) {
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => existsSync(path.join(folder, program)))
}

/**
 * Runs a set-up step, by default with all of its output on stderr.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function runStep(program, args, options = {}) {
  const { status, stdout } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options, encoding: 'utf8' })
  if (status === 0) return stdout
  throw new SetupError(`This step failed: ${[program, ...args].join(' ')}\nMend what it reported above, and try again.`)
}

/**
 * What a program prints, or '' if it cannot run.
 * @param {string} program
 * @param {string[]} args
 */
export function outputOf(program, args) {
  return spawnSync(program, args, { encoding: 'utf8' }).stdout ?? ''
}

/**
 * Runs a program on this terminal, passes signals on to it, and gives its exit status as a shell would.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<number>}
 */
export async function runAttached(program, args, options = {}) {
  const child = spawn(program, args, { stdio: 'inherit', ...options })
  const signals = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])
  const passOn = (/** @type {NodeJS.Signals} */ signal) => child.kill(signal)
  for (const signal of signals) process.on(signal, passOn)
  try {
    return await new Promise((resolve, reject) => {
      child.on('error', (error) => reject(new SetupError(`Cannot start ${program}: ${error.message}`)))
      child.on('exit', (status, signal) => resolve(status ?? 128 + constants.signals[signal ?? 'SIGKILL']))
    })
  } finally {
    for (const signal of signals) process.off(signal, passOn)
  }
}
