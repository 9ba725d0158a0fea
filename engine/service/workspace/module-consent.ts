import { readFile } from 'node:fs/promises'
import { modulePaths } from '../../config/paths.js'
import type { Config } from '../../config/schema.js'
import { abortedError, BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { Turns } from '../turns.js'
import { digestOf, type Preferences } from './preferences.js'

export type Confirm = (message: string, detail: string, action: string) => Promise<boolean>

/** Asks before code that a config names is run. An answer holds until the module's text changes. */
export class ModuleConsent {
  private readonly refused = new Set<string>()
  /** Two views may open loaders at once, and the user should be asked only once. */
  private readonly turns = new Turns()

  constructor(
    private readonly preferences: Preferences,
    private readonly confirm: Confirm,
  ) {}

  /** Throws unless the user allows the config's modules to run. Nobody is asked about work that was cancelled. */
  require(config: Config, signal?: AbortSignal): Promise<void> {
    return this.turns.take(() => (signal?.aborted ? Promise.reject(abortedError()) : this.ask(modulePaths(config))))
  }

  forgetRefusals(): void {
    this.refused.clear()
  }

  private async ask(paths: string[]): Promise<void> {
    const digests: Record<string, string> = {}
    for (const path of paths) {
      const text = await readFile(path).catch((error: unknown) => Promise.reject(toBatchscopeError(error)))
      if (this.preferences.settings.allowedModules[path] !== digestOf(text)) digests[path] = digestOf(text)
    }
    const unknown = Object.keys(digests)
    if (unknown.length === 0) return
    const detail = `${unknown.join('\n')}\n\nA module can do anything that you can do on this computer. Run it only if you trust its author.`
    const alreadyRefused = unknown.every((path) => this.refused.has(path))
    if (!alreadyRefused && (await this.confirm('Run the code that this config names?', detail, 'Run'))) {
      return this.preferences.allowModules(digests)
    }
    for (const path of unknown) this.refused.add(path)
    throw new BatchscopeError(
      'USAGE',
      `The module ${unknown[0]} was not run, because you have not allowed it.\nAllow it, or remove it from the config.`,
      { path: unknown[0] },
    )
  }
}
