import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { createInterface } from 'node:readline'
import { abortedError, BatchscopeError } from '../../errors/errors.js'

/** A Python process that answers JSON lines. Ending it ends its workers too. */
export class PythonChild {
  private readonly child: ChildProcessWithoutNullStreams
  private readonly replies: AsyncIterator<string, undefined>
  private readonly closed: Promise<unknown>
  private errors = ''
  private killed = false

  constructor(python: string, args: string[]) {
    // In a process group of its own, which one signal can end.
    this.child = spawn(python, ['-B', ...args], { detached: process.platform !== 'win32', windowsHide: true })
    this.replies = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]()
    // 'close' waits for the pipes, which every worker holds open until it has ended.
    this.closed = new Promise((resolve) => this.child.once('close', resolve))
    this.child.on('error', (error) => (this.errors += `\n${error.message}`))
    this.child.once('exit', this.kill)
    this.child.stdin.on('error', () => undefined)
    this.child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (this.errors = (this.errors + text).slice(-4000)))
    process.once('exit', this.kill)
  }

  async ask<Reply>(request: object, signal: AbortSignal): Promise<Reply> {
    if (signal.aborted) throw abortedError()
    signal.addEventListener('abort', this.kill)
    try {
      this.child.stdin.write(`${JSON.stringify(request)}\n`)
      const { value } = await this.replies.next()
      if (value !== undefined && !signal.aborted) return JSON.parse(value) as Reply
    } finally {
      signal.removeEventListener('abort', this.kill)
    }
    await this.close()
    if (signal.aborted) throw abortedError()
    const cause = this.errors.trim().split('\n').at(-1) || 'it stopped without a message'
    throw new BatchscopeError(
      'PYTHON_FAILED',
      `The PyTorch export failed: ${cause}\nExport it and run it with that Python to see the whole error.`,
    )
  }

  async close(): Promise<void> {
    this.kill()
    await this.closed
  }

  private readonly kill = (): void => {
    const { pid } = this.child
    process.off('exit', this.kill)
    if (this.killed || pid === undefined) return
    this.killed = true
    if (process.platform === 'win32') return void spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'])
    try {
      process.kill(-pid, 'SIGKILL')
    } catch {
      // The whole group has already ended.
    }
  }
}
