import { stat } from 'node:fs/promises'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { resolvePaths } from '../../config/file.js'
import { parseConfig } from '../../config/parse.js'
import { configFileAt } from '../../config/probe.js'
import type { Config } from '../../config/schema.js'
import { selectSplit } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import { runTask, type WorkOptions } from '../../runtime/task.js'
import { Turns } from '../turns.js'
import { exclusionsOf, pinnedExclusions, type Exclusions } from './pins.js'
import type { Preferences } from './preferences.js'
import { originOf, savedEdits, type Origin } from './saved-edits.js'
import { bareConfig, suggestedConfig } from './starting-config.js'

const QUICK_TO_PARSE_BYTES = 2 ** 20

/** A large JSON file, such as COCO's annotations, is parsed before it proves to be no config. */
async function readConfigAt(location: string, signal?: AbortSignal): Promise<Config | undefined> {
  const size = location.toLowerCase().endsWith('.json') ? (await stat(location).catch(() => undefined))?.size : 0
  if ((size ?? 0) <= QUICK_TO_PARSE_BYTES) return configFileAt(location)
  return runTask(new URL('./config-task.js', import.meta.url), location, { signal })
}

/** One path that the user opened, and its config: from its file, from earlier edits, or suggested. */
export class Session {
  /** With absolute paths. Absent until it has been loaded. */
  config?: Config
  /** What the config was before any edit in the app. */
  startingConfig?: Config
  viewedSplit?: string
  lastEdit = 0
  /** Present when the path is a config file. */
  private origin?: Origin
  /** A dataset seen for the first time gets a suggested pipeline, once its fields are known. */
  private needsPipeline = false
  /** The exclusions that were last pinned, and the source that they were found in. */
  private pinned?: { exclusions: Exclusions; source: WeakRef<Source> }
  private readonly pinning = new Turns()

  constructor(
    readonly id: number,
    readonly path: string,
    private readonly preferences: Preferences,
  ) {}

  /** Keeps the config that it has, unless the config file has changed. */
  async load(signal?: AbortSignal): Promise<Config> {
    const fileConfig = await readConfigAt(this.path, signal)
    if (this.config && isDeepStrictEqual(fileConfig, this.origin?.config)) return this.config
    const origin = fileConfig && (await originOf(this.path, fileConfig))
    const edited = await savedEdits(this.preferences, this.path, origin)
    signal?.throwIfAborted()
    this.origin = origin
    this.startingConfig = fileConfig ?? bareConfig(this.path)
    this.needsPipeline = !edited && !fileConfig
    this.viewedSplit ??= edited?.viewedSplit
    return (this.config = edited?.config ?? this.startingConfig)
  }

  edit(edited: Config): Config {
    this.config = resolvePaths(edited, path.dirname(this.path))
    if (!this.needsPipeline) this.save(this.config)
    return this.config
  }

  view(split: string): void {
    this.viewedSplit = split
    if (this.config && !this.needsPipeline) this.save(this.config)
  }

  /** Completes `config` with what is known once it has been indexed. */
  fitTo(source: Source, config: Config): void {
    const { split } = selectSplit(source)
    this.startingConfig = this.origin?.config ?? suggestedConfig(bareConfig(this.path), source, split)
    if (!this.needsPipeline) return
    this.needsPipeline = false
    this.config = suggestedConfig(config, source, split)
    if (!isDeepStrictEqual(this.config, this.startingConfig)) this.save(this.config)
  }

  /** Gives new exclusions their digests, and moved ones today's keys. Says whether that changed the config. */
  pin(source: Source, work?: WorkOptions): Promise<boolean> {
    const current = (): Exclusions => exclusionsOf(this.config?.dataset ?? { exclude: [] })
    return this.pinning.take(async () => {
      const given = current()
      if (this.pinned?.source.deref() === source && isDeepStrictEqual(given, this.pinned.exclusions)) return false
      const exclusions = await pinnedExclusions(given, this.origin?.config.dataset, source, work)
      this.pinned = { exclusions, source: new WeakRef(source) }
      // An edit that came meanwhile has its own turn.
      if (!this.config || !isDeepStrictEqual(given, current()) || isDeepStrictEqual(given, exclusions)) return false
      this.edit(parseConfig({ ...this.config, dataset: { ...this.config.dataset, ...exclusions } }))
      return true
    })
  }

  private save(config: Config): void {
    const edits = { path: this.path, origin: this.origin?.digest ?? '', config, view: { split: this.viewedSplit } }
    void this.preferences.editsOf(this.path).update(() => edits)
  }
}
