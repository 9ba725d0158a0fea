import { spawn } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { text as readText } from 'node:stream/consumers'
import { packageRoot } from '../runtime/locations.js'
import { WatchedCommand, type Ending } from './command.js'
import { cutShort } from './cut-short.js'
import type { WatchReport } from './report.js'

const PACKAGE = path.join(packageRoot, 'engine/python/batchscope')

interface Account {
  report: WatchReport
  text: string
}

/** Follows the run in a process of its own, which takes nothing from the script's thread and outlives its crash. */
function startReporter(python: string, folder: string): () => Promise<Account | string> {
  const code = 'import sys; sys.path.append(sys.argv[1]); from watching.reporter import main; main()'
  // Detached, so that Ctrl-C does not reach it. It ends when its input does.
  const child = spawn(python, ['-I', '-S', '-c', code, PACKAGE, folder], { detached: true })
  let failure = ''
  child.on('error', (error) => (failure = error.message))
  const streams = Promise.all([readText(child.stdout), readText(child.stderr)])
  return async () => {
    child.stdin.destroy()
    const [output, errors] = await streams
    return output.endsWith('}') ? (JSON.parse(output) as Account) : failure || errors.trim().split('\n').at(-1)!
  }
}

function whyNothing(folder: string): string {
  const failure = path.join(folder, 'failure')
  if (existsSync(failure)) {
    return `The script could not be watched: ${readFileSync(failure, 'utf8')}\nWatching needs Python 3.10 and torch 2.1, or newer.`
  }
  if (existsSync(path.join(folder, 'reached'))) {
    return (
      'The command iterated no PyTorch DataLoader.\n' +
      'If it uses a Batchscope loader, measure its config with "batchscope run". ' +
      'If it starts Python again, keep our PYTHONPATH there.'
    )
  }
  return (
    'No Python was reached.\n' +
    "Watching goes through PYTHONPATH. If the command sets it, keep ours first (PYTHONPATH=$PYTHONPATH:more), and leave out Python's -I, -E and -S."
  )
}

/** Runs `command` to its end, or until one loader has given `batches`, and reports on its DataLoaders. */
export async function watch(command: readonly string[], batches?: number): Promise<Account & { ending: Ending }> {
  const started = new Date()
  const folder = mkdtempSync(path.join(tmpdir(), 'batchscope-watch-'))
  const inFolder = (name: string): string => path.join(folder, name)
  const settings = { command, batches, pid: process.pid, startedAt: started.getTime() / 1000 }
  writeFileSync(inFolder('settings.json'), JSON.stringify(settings))
  const PYTHONPATH = [path.join(PACKAGE, 'watching/startup'), process.env.PYTHONPATH].filter(Boolean).join(':')
  const running = new WatchedCommand(command, { ...process.env, PYTHONPATH, BATCHSCOPE_WATCH: folder }, folder)
  let finish: ReturnType<typeof startReporter> | undefined
  let cutting: Promise<void> | undefined
  const look = (): void => {
    if (!finish && existsSync(inFolder('python')))
      finish = startReporter(readFileSync(inFolder('python'), 'utf8'), folder)
    if (batches && !cutting && existsSync(inFolder('enough'))) {
      cutting = cutShort(running.child.pid!, () => writeFileSync(inFolder('leave'), '')).catch(() => undefined)
    }
    if (finish && !batches) clearInterval(timer)
  }
  const timer = setInterval(look, batches ? 50 : 500)
  try {
    const ending = await running.ended
    look()
    await cutting
    const account = await finish?.()
    const ended = { ending: cutting ? { status: 0 } : ending }
    // A report names its Python once a loader has begun.
    if (typeof account === 'object' && account.report.python) return { ...account, ...ended }
    const text = typeof account === 'string' ? `The report could not be made: ${account}` : whyNothing(folder)
    const report: WatchReport = {
      ...{ format: 'batchscope-watch', version: 1, state: 'finished', python: null, loaders: [] },
      ...{ id: `${started.getTime()}-${process.pid}`, pid: process.pid, command: [...command], cwd: process.cwd() },
      ...{ startedAt: started.toISOString(), seconds: (Date.now() - started.getTime()) / 1000 },
    }
    return { report, text, ...ended }
  } finally {
    clearInterval(timer)
    running.release()
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
