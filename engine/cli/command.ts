import { InvalidArgumentError, type Command } from 'commander'
import type { WorkOptions } from '../runtime/task.js'
import { showProgress } from './output.js'

/** Adds one command. Its action imports what it needs, so that no command pays for another's start-up. */
export type CommandDefinition = (program: Command) => void

/** Parses an option that is a whole number from `minimum`. */
export function wholeNumber(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text)) && Number(text) >= minimum) return Number(text)
    throw new InvalidArgumentError(`Give a whole number from ${minimum}.`)
  }
}

export function nonNegativeNumber(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text)) && Number(text) >= 0) return Number(text)
  throw new InvalidArgumentError('Give a number from 0.')
}

/** Progress on the terminal, and a signal that the first Ctrl-C aborts. A second one ends the process at once. */
export function terminalWork(): Required<WorkOptions> {
  const interrupted = new AbortController()
  process.once('SIGINT', () => interrupted.abort())
  process.once('SIGTERM', () => interrupted.abort())
  return { signal: interrupted.signal, onProgress: showProgress }
}
