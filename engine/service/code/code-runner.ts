import { homedir } from 'node:os'
import path from 'node:path'
import type { DatasetConfig } from '../../dataset/options.js'
import { codeOf } from '../../hosted/reference.js'
import type { PythonOptions } from '../../hosted/types.js'
import { isWithin } from '../../runtime/paths.js'
import { FileWatch } from '../workspace/file-watch.js'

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
  private readonly watches = new Map<string, FileWatch>()

  constructor(private readonly reload: () => void) {}

  async optionsFor(dataset: DatasetConfig): Promise<PythonOptions | undefined> {
    const code = codeOf(dataset)
    return code && { python: await this.chosenPython(), cwd: folderFor(code.file) }
  }

  /** The modules of an earlier run stay watched, since it may be one of them that broke this run. */
  follow(dataset: DatasetConfig | undefined, sources: readonly string[] = []): void {
    const file = dataset && codeOf(dataset)?.file
    if (file !== this.file) {
      for (const watch of this.watches.values()) watch.follow(undefined)
      this.watches.clear()
      this.file = file
    }
    for (const source of file === undefined ? [] : [file, ...sources]) {
      if (!this.watches.has(source)) this.watches.set(source, new FileWatch(this.reload))
      this.watches.get(source)!.follow(source)
    }
  }

  pythonChanged(): void {
    if (this.file !== undefined) this.reload()
  }
}
