import { existsSync } from 'node:fs'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { resolvePaths } from '../../config/file.js'
import { parseConfig } from '../../config/parse.js'
import { sameJson } from '../../config/same-json.js'
import type { Config } from '../../config/schema.js'
import { selectSplit } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import type { WorkOptions } from '../../runtime/task.js'
import type { Offer } from '../calls/workspace.js'
import { Turns } from '../turns.js'
import { readConfigAt, type ConfigFile } from './config-file.js'
import { editsElsewhere, identityOf, relocated } from './moves.js'
import { exclusionsOf, pinnedExclusions, type Exclusions } from './pins.js'
import type { EditsStore, Preferences } from './preferences.js'
import { editsStoreOf, savedEdits, withViewApart } from './saved-edits.js'
import { bareConfig, suggestedConfig } from './starting-config.js'

const KEPT_IDENTITIES = 16

/** One path that the user opened, and its config: from its file, from earlier edits, or suggested. */
export class Session {
  /** With absolute paths. Absent until it has been loaded. */
  config?: Config
  /** What the config was before any edit in the app. */
  startingConfig?: Config
  viewedSplit?: string
  lastEdit = 0
  fileLoads = 0
  /** Present when the path is a config file: its latest text that could be read. */
  file?: ConfigFile
  /** The digest of the file's text that the config was made from, or '' for a dataset. */
  private origin = ''
  private store?: EditsStore
  /** Edits that were saved for another place after this time may be offered. Absent once that is settled. */
  private offersSince?: number
  private moved?: Offer
  private identities: string[] = []
  /** A dataset seen for the first time gets a suggested pipeline, once its fields are known. */
  private needsPipeline = false
  /** The exclusions that were last pinned, and the source that they were found in. */
  private pinned?: { exclusions: Exclusions; source: WeakRef<Source> }
  private readonly pinning = new Turns()
  /** An earlier text of the file must not be taken in after a later one. */
  private readonly reading = new Turns()

  constructor(
    readonly id: number,
    public path: string,
    private readonly preferences: Preferences,
  ) {}

  get offer(): Offer | undefined {
    const { file } = this
    return file && file.digest !== this.origin ? { kind: 'changed', from: this.path, config: file.config } : this.moved
  }

  private get edited(): boolean {
    return !sameJson(this.config, this.startingConfig)
  }

  /** A config file that has changed replaces the config only where no edit would be lost. */
  async load(signal?: AbortSignal): Promise<Config> {
    await this.reading.take(async () => {
      const file = await readConfigAt(this.path, signal)
      if (!this.config || Boolean(file) !== Boolean(this.file)) return this.restore(file, signal)
      this.takeIn(file)
      if (!file || file.digest === this.origin || this.edited) return
      this.config = file.config
      this.fileLoads++
      this.standOn(file)
    })
    return this.config!
  }

  /** Looks at the config file again. Says whether it is as the user last knew it, which one that is unreadable is not. */
  checkFile(): Promise<boolean> {
    return this.reading.take(async () => {
      const file = await readConfigAt(this.path).catch(() => undefined)
      this.takeIn(file)
      return file?.digest === this.origin
    })
  }

  /** Makes `location`, which the app has just written from `written`, the config's file. Gives false if edits came since, which stay. */
  savedAs(location: string, written: Config): Promise<boolean> {
    return this.reading.take(async () => {
      const file = (await readConfigAt(location))!
      this.store = await editsStoreOf(this.preferences, location, true)
      this.path = location
      this.needsPipeline = false
      const isLatest = this.config === written
      if (isLatest) this.config = file.config
      this.standOn(file)
      return isLatest
    })
  }

  /** Whether or not it was taken, which is an edit like any other. */
  settleOffer(): void {
    if (this.file && this.offer?.kind === 'changed') return this.standOn(this.file)
    this.moved = undefined
    this.offersSince = undefined
    this.save()
  }

  /** Offers the edits that were made to this dataset or config file where it lay before. Says whether it found any. */
  async lookElsewhere(source?: Source): Promise<boolean> {
    const { config, file, path: location, offersSince } = this
    if (!config || offersSince === undefined || this.moved || !existsSync(location)) return false
    const known = await this.preferences.editsBesides(this.store, offersSince)
    const edits = await editsElsewhere(known, { path: location, origin: this.origin, source, isNew: offersSince === 0 })
    if (!edits && source) this.offersSince = undefined
    if (!edits || this.offersSince === undefined) return false
    const carried = relocated(withViewApart(edits, file), location)
    const dataset = { ...carried.dataset, path: config.dataset.path }
    this.moved = { kind: 'moved', from: edits.path, config: { ...carried, dataset } }
    this.save()
    return true
  }

  edit(edited: Config): Config {
    this.config = resolvePaths(edited, path.dirname(this.path))
    // Carried edits have their own pipeline.
    if (sameJson(this.config, this.moved?.config)) this.needsPipeline = false
    this.save()
    return this.config
  }

  /** Saves an edit that was made while the client was cut off, when the config that it started as was `base`. */
  async keep(edited: Config, base: unknown): Promise<void> {
    await this.load()
    // The file has changed meanwhile, and the user must be asked about that as if the edit had come in time.
    if (this.file && !sameJson(this.file.config, base)) this.origin = 'unknown'
    this.needsPipeline = false
    this.edit(edited)
  }

  view(split: string): void {
    this.viewedSplit = split
    this.save()
  }

  /** Completes `config` with what is known once it has been indexed. */
  fitTo(source: Source, config: Config): void {
    const { split } = selectSplit(source)
    const identity = identityOf(source)
    // Options change it, and a dataset is first opened without them. So the earliest are kept too.
    this.identities = [...new Set([...this.identities.slice(0, KEPT_IDENTITIES - 1), identity])]
    if (!this.file) this.startingConfig = suggestedConfig(bareConfig(this.path), source, split)
    if (this.needsPipeline) this.config = suggestedConfig(config, source, split)
    this.needsPipeline = false
    if (this.edited) this.save()
  }

  /** Gives new exclusions their digests, and moved ones today's keys. Says whether that changed the config. */
  pin(source: Source, work?: WorkOptions): Promise<boolean> {
    const current = (): Exclusions => exclusionsOf(this.config?.dataset ?? { exclude: [] })
    return this.pinning.take(async () => {
      const given = current()
      if (this.pinned?.source.deref() === source && isDeepStrictEqual(given, this.pinned.exclusions)) return false
      const exclusions = await pinnedExclusions(given, this.file?.config.dataset, source, work)
      this.pinned = { exclusions, source: new WeakRef(source) }
      // An edit that came meanwhile has its own turn.
      if (!this.config || !isDeepStrictEqual(given, current()) || isDeepStrictEqual(given, exclusions)) return false
      this.edit(parseConfig({ ...this.config, dataset: { ...this.config.dataset, ...exclusions } }))
      return true
    })
  }

  private async restore(file: ConfigFile | undefined, signal?: AbortSignal): Promise<void> {
    const store = await editsStoreOf(this.preferences, this.path, file !== undefined)
    const saved = await savedEdits(store, this.path, file)
    const savedAt = await store.savedAt()
    signal?.throwIfAborted()
    const edits = file && saved?.edited === false ? undefined : saved
    this.store = store
    this.startingConfig = file?.config ?? bareConfig(this.path)
    this.config = edits?.config ?? this.startingConfig
    this.origin = edits?.origin ?? file?.digest ?? ''
    this.file = file
    this.needsPipeline = !edits && !file
    this.offersSince = !saved || saved.hasOffer ? 0 : savedAt
    this.identities = saved?.identities ?? []
    this.viewedSplit ??= saved?.view?.split
    this.takeIn(file)
  }

  private takeIn(file: ConfigFile | undefined): void {
    if (!file) return
    this.file = file
    if (file.digest !== this.origin && sameJson(file.config, this.config)) this.standOn(file)
  }

  /** From now on the config counts as an edit of this text of its file. */
  private standOn(file: ConfigFile): void {
    this.file = file
    this.origin = file.digest
    this.startingConfig = file.config
    this.save()
  }

  private save(): void {
    const { path, origin, config, edited, identities } = this
    const hasOffer = this.moved !== undefined
    if (!config || this.needsPipeline) return
    const edits = { path, origin, config, edited, identities, hasOffer, view: { split: this.viewedSplit } }
    void this.store?.update(() => edits)
  }
}
