import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { modulePaths } from '../../config/paths.js'
import type { Config } from '../../config/schema.js'
import { abortedError, BatchscopeError, toBatchscopeError } from '../../errors/errors.js'
import { codeOf } from '../../hosted/reference.js'
import type { ServiceEvent } from '../events.js'
import { Turns } from '../turns.js'
import { digestOf, type Preferences } from './preferences.js'

/** Asks before code that a config names is run. An answer holds until the module's text changes. */
export class ModuleConsent {
  private readonly refused = new Set<string>()
  /** Python that is allowed and open. Each save reloads it, and asking each time would teach the user to say yes. */
  private readonly beingEdited = new Set<string>()
  /** Two views may open loaders at once, and the user should be asked only once. */
  private readonly turns = new Turns()
  private pending?: { question: string; settle: (allowed: boolean) => void }

  constructor(
    private readonly preferences: Preferences,
    private readonly onEvent: (event: ServiceEvent) => void,
  ) {}

  /** Throws unless the user allows the config's modules to run. Nobody is asked about work that was cancelled. */
  require(config: Config, signal?: AbortSignal): Promise<void> {
    return this.turns.take(async () => {
      if (signal?.aborted) throw abortedError()
      await this.ask(modulePaths(config).filter((path) => !this.beingEdited.has(path)))
      const code = codeOf(config.dataset)
      if (code?.name && !signal?.aborted) this.beingEdited.add(code.file)
    })
  }

  forgetRefusals(): void {
    this.refused.clear()
    this.beingEdited.clear()
  }

  answer(question: string, allowed: boolean): void {
    if (question === this.pending?.question) this.pending.settle(allowed)
  }

  /** Takes the question that is open, if any, as refused. */
  dismiss(): void {
    this.pending?.settle(false)
  }

  private confirm(paths: string[]): Promise<boolean> {
    return new Promise((settle) => {
      // A late answer to an earlier process's question must not fit this one.
      const question = randomUUID()
      this.pending = { question, settle }
      this.onEvent({ kind: 'consent', question, paths })
    })
  }

  private async ask(paths: string[]): Promise<void> {
    const digests: Record<string, string> = {}
    for (const path of paths) {
      const text = await readFile(path).catch((error: unknown) => Promise.reject(toBatchscopeError(error)))
      if (this.preferences.settings.allowedModules[path] !== digestOf(text)) digests[path] = digestOf(text)
    }
    const unknown = Object.keys(digests)
    if (unknown.length === 0) return
    const alreadyRefused = unknown.every((path) => this.refused.has(path))
    if (!alreadyRefused && (await this.confirm(unknown))) {
      return this.preferences.allowModules(digests)
    }
    for (const path of unknown) this.refused.add(path)
    throw new BatchscopeError(
      'CONSENT_NEEDED',
      `The module ${unknown[0]} was not run, because you have not allowed it.\nAllow it, or remove it from the config.`,
      { path: unknown[0] },
    )
  }
}
