import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import type { DatasetConfig } from '../../dataset/options.js'
import { codeOf } from '../../hosted/reference.js'
import type { PythonOptions } from '../../hosted/types.js'
import { isWithin } from '../../runtime/paths.js'

const POLL_MS = 500

function stampOf(file: string): string {
  try {
    const { mtimeMs, size, ino } = statSync(file)
    return [mtimeMs, size, ino].join()
  } catch {
    return ''
  }
}

/** The project that the app was started in, if it was. A desktop starts it in the home folder or the root. */
function folderFor(file: string): string {
  const started = process.cwd()
  const isProject = started !== homedir() && started !== path.parse(started).root && isWithin(started, file)
  return isProject ? started : path.dirname(file)
}

/** How the workspace runs the user's Python, and runs it again when they save it. */
export class CodeRunner {
  /** Tune keeps that choice, and sets this. */
  chosenPython = (): Promise<string | undefined> => Promise.resolve(undefined)
  private file?: string
  /** Taken at once, where `watchFile` would miss a save made before its first look. */
  private readonly stamps = new Map<string, string>()
  private polling?: NodeJS.Timeout

  constructor(private readonly reload: () => void) {}

  async optionsFor(dataset: DatasetConfig): Promise<PythonOptions | undefined> {
    const code = codeOf(dataset)
    return code && { python: await this.chosenPython(), cwd: folderFor(code.file) }
  }

  /** The modules of an earlier run stay watched, since it may be one of them that broke this run. */
  follow(dataset: DatasetConfig | undefined, sources: readonly string[] = []): void {
    const file = dataset && codeOf(dataset)?.file
    if (file !== this.file) {
      this.stamps.clear()
      clearInterval(this.polling)
      if (file !== undefined) this.polling = setInterval(() => this.look(), POLL_MS).unref()
      this.file = file
    }
    for (const source of file === undefined ? [] : [file, ...sources]) {
      if (!this.stamps.has(source)) this.stamps.set(source, stampOf(source))
    }
  }

  pythonChanged(): void {
    if (this.file !== undefined) this.reload()
  }

  private look(): void {
    const saved = [...this.stamps].filter(([file, stamp]) => stampOf(file) !== stamp)
    for (const [file] of saved) this.stamps.set(file, stampOf(file))
    if (saved.length > 0) this.reload()
  }
}
