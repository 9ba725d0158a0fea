import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { abortedError, BatchscopeError, reviveError } from '../errors/errors.js'
import { packageRoot } from '../runtime/locations.js'
import type { WorkOptions } from '../runtime/task.js'
import { repliesIn, type Reply } from './replies.js'

const START = path.join(packageRoot, 'engine/python/batchscope/hosting/start.py')
const OUTPUT_KEPT = 4000

export interface ChildOptions {
  cwd?: string
  /** Given whatever the user's code prints. */
  onOutput?: (text: string) => void
}

/** Python ended by itself while it had a request. */
export class PythonCrash extends BatchscopeError {
  /** `how` completes "Python …". */
  constructor(how: string, output: string) {
    super('PYTHON_FAILED', `Python ${how}.${output && ` Its last output was:\n${output}`}`)
  }
}

/**
 * The user's Python, running a module of our package that has a function `answer(request, report)`. It ends with its
 * workers and its scratch folder when this process does, even by a kill. Idle, it lets this process exit.
 */
export class PythonChild {
  /** A folder that lasts as long as the child. */
  readonly scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-python-'))
  private readonly child: ChildProcessWithoutNullStreams
  private readonly replies: AsyncIterator<Reply, void>
  private readonly exited: Promise<string>
  private readonly silent: Promise<unknown>
  private output = ''
  private killed = false

  constructor(python: string, module: string, { cwd, onOutput }: ChildOptions = {}) {
    this.child = spawn(python, ['-u', START, module, this.scratch], {
      cwd,
      env: { ...process.env, PYTHONDONTWRITEBYTECODE: '1', PYTHONIOENCODING: 'utf-8', MPLBACKEND: 'Agg' },
      // The fourth is the lifeline: see start.py.
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      // In a process group of its own, which one signal can end.
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    this.replies = repliesIn(this.child.stdout)
    this.exited = new Promise<string>((resolve) => {
      this.child.once('error', ({ message }) => resolve(`did not start: ${message}`))
      this.child.once('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`))
    }).finally(this.kill)
    this.silent = new Promise((resolve) => this.child.stderr.once('close', resolve))
    this.child.stdin.on('error', () => undefined)
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.output = (this.output + text).slice(-OUTPUT_KEPT)
      onOutput?.(text)
    })
    process.once('exit', this.kill)
    this.holdProcess(false)
  }

  get hasEnded(): boolean {
    return this.killed
  }

  /** One request at a time. Aborting it ends the child. Python's `bytes` arrive as Uint8Arrays. */
  async ask<Result>(request: object, { signal, onProgress }: WorkOptions = {}): Promise<Result> {
    if (signal?.aborted) throw abortedError()
    signal?.addEventListener('abort', this.kill)
    this.holdProcess(true)
    this.output = ''
    try {
      this.child.stdin.write(`${JSON.stringify(request)}\n`)
      for (let next; !(next = await this.replies.next()).done && !signal?.aborted;) {
        if ('update' in next.value) onProgress?.(next.value.update)
        else if ('error' in next.value) throw reviveError(next.value.error)
        else return next.value.result as Result
      }
      await this.close()
      throw signal?.aborted ? abortedError() : new PythonCrash(await this.exited, this.output.trim())
    } finally {
      signal?.removeEventListener('abort', this.kill)
      if (!this.killed) this.holdProcess(false)
    }
  }

  async close(): Promise<void> {
    this.holdProcess(true)
    this.kill()
    await this.exited
    // Every worker holds this pipe until it has ended. A daemon of the user's, outside the group, may hold it for ever.
    const giveUp = setTimeout(() => this.child.stderr.destroy(), 1000)
    await this.silent
    clearTimeout(giveUp)
    for (const stream of this.child.stdio) stream?.destroy()
  }

  private holdProcess(hold: boolean): void {
    for (const handle of [this.child, ...(this.child.stdio as unknown as Socket[])]) handle[hold ? 'ref' : 'unref']()
  }

  private readonly kill = (): void => {
    const { pid } = this.child
    process.off('exit', this.kill)
    if (this.killed) return
    this.killed = true
    try {
      if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'])
      else if (pid !== undefined) process.kill(-pid, 'SIGKILL')
    } catch {
      // The whole group has already ended.
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 })
  }
}
