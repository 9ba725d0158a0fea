import { abortedError } from '../errors/errors.js'
import { clearProgress, printable } from './output.js'

/** Asks on the terminal. With none, the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false
  const { createInterface } = await import('node:readline')
  clearProgress()
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  return new Promise<boolean>((resolve, reject) => {
    terminal.on('SIGINT', () => reject(abortedError())).on('close', () => resolve(false))
    terminal.question(printable(`${question} [y/N] `), (answer) => resolve(/^y(es)?$/i.test(answer.trim())))
  }).finally(() => terminal.close())
}
