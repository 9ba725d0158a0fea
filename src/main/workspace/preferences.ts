import { createHash } from 'node:crypto'
import { z } from 'zod'
import { configSchema, type Config } from '../../../engine/config/schema.js'
import { messageOf } from '../../../engine/errors/errors.js'
import type { Notice } from '../../preload/messages.js'
import type { JsonStore, StoreOpener } from '../storage/json-store.js'

const MOST_RECENT = 10

const settingsSchema = z.object({
  recent: z.array(z.string()),
  /** The digest of each module's text when the user allowed it. */
  allowedModules: z.record(z.string(), z.string()),
})

/** `origin` is the digest of the config file that the edits started from, or '' for a dataset. */
const editsSchema = z.object({ path: z.string(), origin: z.string(), config: configSchema }).nullable()

type AppSettings = z.output<typeof settingsSchema>
type Edits = z.output<typeof editsSchema>

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex')
}

/** What the app remembers between runs. A failed read or save is reported, and the app carries on from memory. */
export class Preferences {
  settings: AppSettings = { recent: [], allowedModules: {} }
  private readonly store: JsonStore<AppSettings>

  constructor(
    private readonly openStore: StoreOpener,
    private readonly notify: (notice: Notice) => void,
  ) {
    this.store = openStore('settings.json', { version: 1, schema: settingsSchema, initial: this.settings })
  }

  async load(): Promise<void> {
    this.settings = (await this.reporting('read', this.store.read())) ?? this.settings
  }

  addRecent(path: string): void {
    this.change((settings) => ({
      ...settings,
      recent: [path, ...settings.recent.filter((other) => other !== path)].slice(0, MOST_RECENT),
    }))
  }

  clearRecent(): void {
    this.change((settings) => ({ ...settings, recent: [] }))
  }

  allowModules(digests: Record<string, string>): void {
    this.change((settings) => ({ ...settings, allowedModules: { ...settings.allowedModules, ...digests } }))
  }

  /** Edits made to an earlier text of a config file give way to the file. */
  async editedConfig(path: string, origin: string): Promise<Config | undefined> {
    const edits = await this.reporting('read', this.editsOf(path).read())
    return edits?.origin === origin ? edits.config : undefined
  }

  async saveConfig(path: string, origin: string, config: Config): Promise<void> {
    await this.reporting(
      'saved',
      this.editsOf(path).update(() => ({ path, origin, config })),
    )
  }

  private editsOf(path: string): JsonStore<Edits> {
    return this.openStore(`configs/${digestOf(path).slice(0, 32)}.json`, {
      version: 1,
      schema: editsSchema,
      initial: null,
    })
  }

  private change(change: (settings: AppSettings) => AppSettings): void {
    this.settings = change(this.settings)
    void this.reporting('saved', this.store.update(change))
  }

  private reporting<Result>(verb: 'read' | 'saved', work: Promise<Result>): Promise<Result | undefined> {
    return work.catch((error: unknown) => {
      this.notify({ tone: 'danger', message: `Your settings could not be ${verb}.\n${messageOf(error)}` })
      return undefined
    })
  }
}
