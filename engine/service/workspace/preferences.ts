import { createHash } from 'node:crypto'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { configSchema } from '../../config/schema.js'
import { demo, type Demo } from '../calls/workspace.js'
import type { JsonStore, StoreOpener } from '../stores/json-store.js'

const MOST_RECENT = 10

const settingsSchema = z.object({
  recent: z.array(z.string()),
  /** The demo is no recent path, but may be what was open last. */
  demoWasLast: z.boolean().optional(),
  lastDemo: demo.optional(),
  /** The digest of each module's text when the user allowed it. */
  allowedModules: z.record(z.string(), z.string()),
})

const editsSchema = z.object({
  path: z.string(),
  /** The digest of the config file that the edits started from, or '' for a dataset. */
  origin: z.string(),
  config: configSchema,
  /** This and the rest are absent in what Batchscope 0.1 saved. */
  view: z.object({ split: z.string().optional() }).optional(),
  /** Whether the config differs from the one that it started as. */
  edited: z.boolean().optional(),
  /** What the dataset is known by in another place. */
  identities: z.array(z.string()).optional(),
  /** The user has yet to say whether edits from another place should be carried here. */
  hasOffer: z.boolean().optional(),
})

type AppSettings = z.output<typeof settingsSchema>
export type Edits = z.output<typeof editsSchema>
export type EditsStore = JsonStore<Edits | null>

const EDITS_FORMAT = { title: 'Your config', version: 1, schema: editsSchema.nullable(), initial: null }

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex')
}

/** What the app remembers between runs. */
export class Preferences {
  settings: AppSettings = { recent: [], allowedModules: {} }
  private readonly store: JsonStore<AppSettings>
  /** A store holds the edits that it could not save, so each dataset keeps its own. */
  private readonly edits = new Map<string, EditsStore>()

  constructor(
    private readonly openStore: StoreOpener,
    private readonly dataFolder: string,
  ) {
    const format = {
      title: 'Your settings',
      version: 1,
      schema: settingsSchema,
      initial: this.settings,
      ofMachine: true,
    }
    this.store = openStore('settings.json', format)
  }

  async load(): Promise<void> {
    this.settings = await this.store.read()
  }

  addRecent(path: string): void {
    if (this.lastOpened() === path) return
    this.change(({ demoWasLast, ...settings }) => ({
      ...settings,
      recent: [path, ...settings.recent.filter((other) => other !== path)].slice(0, MOST_RECENT),
    }))
  }

  noteDemo(lastDemo: Demo): void {
    if (this.lastOpened() === undefined && lastDemo === (this.settings.lastDemo ?? 'scenes')) return
    this.change((settings) => ({ ...settings, demoWasLast: true, lastDemo }))
  }

  /** Undefined for the demo. */
  lastOpened(): string | undefined {
    return this.settings.demoWasLast ? undefined : this.settings.recent.at(0)
  }

  clearRecent(): void {
    this.change((settings) => ({ ...settings, recent: [] }))
  }

  allowModules(digests: Record<string, string>): void {
    this.change((settings) => ({ ...settings, allowedModules: { ...settings.allowedModules, ...digests } }))
  }

  editsOf(path: string): EditsStore {
    const store = this.edits.get(path) ?? this.openStore(`configs/${digestOf(path).slice(0, 32)}.json`, EDITS_FORMAT)
    this.edits.set(path, store)
    return store
  }

  /** Those of every other path that were saved after `since`, newest first. */
  async editsBesides(own: EditsStore | undefined, since: number): Promise<Edits[]> {
    const names = await readdir(join(this.dataFolder, 'configs')).catch(() => [])
    const found: { edits: Edits; savedAt: number }[] = []
    for (const name of names.filter((name) => name.endsWith('.json'))) {
      const store = this.openStore(`configs/${name}`, EDITS_FORMAT)
      const savedAt = await store.savedAt()
      const edits = store.file !== own?.file && savedAt > since && (await store.peek())
      if (edits) found.push({ edits, savedAt })
    }
    return found.sort((a, b) => b.savedAt - a.savedAt).map(({ edits }) => edits)
  }

  private change(change: (settings: AppSettings) => AppSettings): void {
    this.settings = change(this.settings)
    void this.store.update(change)
  }
}
