import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { BatchscopeError, messageOf } from '../errors/errors.js'

/** How a command ended. */
export type Ending = { status: number } | { signal: NodeJS.Signals }

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const

/** On a busy machine, a process that was sent a signal may take any time to end. But it will not answer. */
function answers({ stdin, stdout }: ChildProcessWithoutNullStreams): Promise<boolean> {
  return new Promise((resolve) => {
    if (stdout.closed) return resolve(false)
    stdout.once('data', () => resolve(true)).once('close', () => resolve(false))
    stdin.write('\n')
  })
}

/** The user's command, in our process group and on our streams, so that a terminal treats it as its own. */
export class WatchedCommand {
  readonly ended: Promise<Ending>
  readonly child: ChildProcess
  private witness: ChildProcessWithoutNullStreams

  constructor(
    [program, ...args]: readonly string[],
    env: NodeJS.ProcessEnv,
    private readonly scratch: string,
  ) {
    this.child = spawn(program, args, { stdio: 'inherit', env })
    this.witness = this.startWitness()
    for (const signal of PASSED_ON) process.on(signal, this.passOn)
    this.ended = once(this.child, 'exit').then(
      ([status, signal]): Ending => (signal ? { signal: signal as NodeJS.Signals } : { status: status as number }),
      (error: NodeJS.ErrnoException) => {
        const cause = error.code === 'ENOENT' ? 'there is no such program' : messageOf(error)
        const fix = 'Give the command as you would type it, such as: batchscope watch -- python train.py'
        throw new BatchscopeError('USAGE', `Cannot run ${program}: ${cause}.\n${fix}`)
      },
    )
  }

  /**
   * Node is not told whom a signal was sent to. One for the whole group, such as Ctrl-C, has reached the command
   * already and also ends this idle shell. If we are killed outright, the shell's input closes, and it clears up.
   */
  private startWitness(): ChildProcessWithoutNullStreams {
    const script = 'trap exit QUIT; while read -r _; do echo; done; kill -KILL "$1"; sleep 2; rm -rf "$2"'
    const args = ['-c', script, 'batchscope-watch', String(this.child.pid), this.scratch]
    const witness = spawn('/bin/sh', args).on('error', () => undefined)
    witness.stdin.on('error', () => undefined)
    return witness
  }

  private readonly passOn = (signal: NodeJS.Signals): void => {
    const { witness } = this
    // A scheduler signals a job's processes one after another.
    void sleep(150).then(async () => {
      if (await answers(witness)) this.child.kill(signal)
      else if (this.witness === witness && this.isRunning) this.witness = this.startWitness()
    })
  }

  private get isRunning(): boolean {
    return this.child.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null
  }

  /** Gives the signals back their usual meaning. */
  release(): void {
    for (const signal of PASSED_ON) process.off(signal, this.passOn)
    this.witness.kill('SIGKILL')
  }
}

/** Ends this process as the command ended. */
export function endAlike(ending: Ending): void {
  if ('status' in ending) {
    process.exitCode = ending.status
    return
  }
  process.exitCode = 128 + constants.signals[ending.signal]
  // Others would dump our core over the command's, or start Node's debugger.
  if (/^SIG(INT|TERM|HUP|KILL)$/.test(ending.signal)) process.kill(process.pid, ending.signal)
}
