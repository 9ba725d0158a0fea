import { readdir, readFile, rm, stat } from 'node:fs/promises'
import { hostname } from 'node:os'
import path from 'node:path'
import { writeAtomically } from '../../runtime/write-file.js'
import { readWatchReport } from '../../watch/read-report.js'
import { WATCH_FOLDER, type WatchReport } from '../../watch/report.js'
import { OPENED_REPORT, runId, type WatchedIndex, type WatchedRun } from '../calls/watch.js'

/** A process id is given out again, so a report that has been silent this long is not live whatever its pid. */
const SILENT_MS = 10 * 60_000
/** Another machine's pid tells nothing. A run reports every 10 s at least, and a file server may show that a minute late. */
const SILENT_ELSEWHERE_MS = 2 * 60_000

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0)
  } catch {
    return false
  }
}

/** The script's name, which is seldom the command's first word. */
export function titleOf({ command }: WatchReport): string {
  const script = command.find((word) => word.endsWith('.py')) ?? command.slice(0, 3).join(' ')
  return script.split(/[\\/]/).at(-1) || 'Notebook'
}

/** The reports that each watch leaves in the data folder, and the one that the user opened. */
export class WatchedRuns {
  private readonly folder: string
  private readonly lastRead = new Map<string, { stamp: string; report: WatchReport }>()
  private readonly deleted = new Map<string, Uint8Array>()
  private opened?: WatchedIndex['opened']

  constructor(dataFolder: string) {
    this.folder = path.join(dataFolder, WATCH_FOLDER)
  }

  open(file: string): void {
    this.opened = { file: path.resolve(file), count: (this.opened?.count ?? 0) + 1 }
  }

  async index(): Promise<WatchedIndex> {
    const names = await readdir(this.folder).catch(() => [])
    const ids = names.flatMap((name) => runId.safeParse(/^(.*)\.json$/.exec(name)?.[1]).data ?? [])
    for (const id of this.lastRead.keys()) if (id !== OPENED_REPORT && !ids.includes(id)) this.lastRead.delete(id)
    return { ids: ids.sort().reverse(), opened: this.opened }
  }

  /** Its `report` is the same object for as long as the file does not change. */
  async read(id: string): Promise<WatchedRun> {
    const file = this.fileOf(id)
    const { mtimeMs, size } = await stat(file)
    const stamp = `${file} ${mtimeMs} ${size}`
    const known = this.lastRead.get(id)
    const report = known?.stamp === stamp ? known.report : await readWatchReport(file)
    this.lastRead.set(id, { stamp, report })
    const elsewhere = report.host === hostname() ? undefined : report.host
    if (report.state === 'finished') return { id, report, elsewhere, state: 'finished' }
    const silentMs = Date.now() - mtimeMs
    const isLive = elsewhere ? silentMs < SILENT_ELSEWHERE_MS : silentMs < SILENT_MS && isAlive(report.pid)
    return { id, report, elsewhere, state: isLive ? 'live' : 'stopped' }
  }

  /** Newest first. A file that cannot be read is no run. */
  async list(): Promise<WatchedRun[]> {
    const runs: WatchedRun[] = []
    for (const id of (await this.index()).ids)
      runs.push(
        ...(await this.read(id).then(
          (run) => [run],
          () => [],
        )),
      )
    return runs
  }

  /** It can be restored until the service ends. */
  async delete(id: string): Promise<void> {
    if (!(await this.index()).ids.includes(id)) return
    this.deleted.set(id, await readFile(this.fileOf(id)))
    await rm(this.fileOf(id))
  }

  async restore(id: string): Promise<void> {
    const bytes = this.deleted.get(id)
    if (bytes && this.deleted.delete(id)) await writeAtomically(this.fileOf(id), bytes)
  }

  private fileOf(id: string): string {
    return id === OPENED_REPORT && this.opened ? this.opened.file : path.join(this.folder, `${id}.json`)
  }
}
