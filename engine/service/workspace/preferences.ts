import { createHash } from 'node:crypto'
import { z } from 'zod'
import { configSchema } from '../../config/schema.js'
import type { JsonStore, StoreOpener } from '../stores/json-store.js'

const MOST_RECENT = 10

const settingsSchema = z.object({
  recent: z.array(z.string()),
  /** The digest of each module's text when the user allowed it. */
  allowedModules: z.record(z.string(), z.string()),
})

const editsSchema = z.object({
  path: z.string(),
  /** The digest of the config file that the edits started from, or '' for a dataset. */
  origin: z.string(),
  config: configSchema,
  /** Absent in what Batchscope 0.1 saved. */
  view: z.object({ split: z.string().optional() }).optional(),
})

type AppSettings = z.output<typeof settingsSchema>
type Edits = z.output<typeof editsSchema>

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex')
}

/** What the app remembers between runs. */
export class Preferences {
  settings: AppSettings = { recent: [], allowedModules: {} }
  private readonly store: JsonStore<AppSettings>
  /** A store holds the edits that it could not save, so each dataset keeps its own. */
  private readonly edits = new Map<string, JsonStore<Edits | null>>()

  constructor(private readonly openStore: StoreOpener) {
    const format = { title: 'Your settings', version: 1, schema: settingsSchema, initial: this.settings }
    this.store = openStore('settings.json', format)
  }

  async load(): Promise<void> {
    this.settings = await this.store.read()
  }

  addRecent(path: string): void {
    if (this.settings.recent[0] === path) return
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

  editsOf(path: string): JsonStore<Edits | null> {
    const format = { title: 'Your config', version: 1, schema: editsSchema.nullable(), initial: null }
    const store = this.edits.get(path) ?? this.openStore(`configs/${digestOf(path).slice(0, 32)}.json`, format)
    this.edits.set(path, store)
    return store
  }

  private change(change: (settings: AppSettings) => AppSettings): void {
    this.settings = change(this.settings)
    void this.store.update(change)
  }
}
