import { stat } from 'node:fs/promises'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { resolvePaths } from '../../config/file.js'
import { configFileAt } from '../../config/probe.js'
import type { Config } from '../../config/schema.js'
import { selectSplit } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import { runTask } from '../../runtime/task.js'
import type { Preferences } from './preferences.js'
import { originOf, resumeEdits } from './saved-edits.js'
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
  /** The config as its file has it, when the path is a config file. */
  private fileConfig?: Config
  /** A dataset seen for the first time gets a suggested pipeline, once its fields are known. */
  private needsPipeline = false

  constructor(
    readonly id: number,
    readonly path: string,
    private readonly preferences: Preferences,
  ) {}

  /** Keeps the config that it has, unless the config file has changed. */
  async load(signal?: AbortSignal): Promise<Config> {
    const fileConfig = await readConfigAt(this.path, signal)
    if (this.config && isDeepStrictEqual(fileConfig, this.fileConfig)) return this.config
    const edited = resumeEdits(await this.preferences.savedEdits(this.path), fileConfig)
    signal?.throwIfAborted()
    this.fileConfig = fileConfig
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
    this.startingConfig = this.fileConfig ?? suggestedConfig(bareConfig(this.path), source, split)
    if (!this.needsPipeline) return
    this.needsPipeline = false
    this.config = suggestedConfig(config, source, split)
    if (!isDeepStrictEqual(this.config, this.startingConfig)) this.save(this.config)
  }

  private save(config: Config): void {
    const view = { split: this.viewedSplit }
    this.preferences.saveEdits({ path: this.path, origin: originOf(this.fileConfig), config, view })
  }
}
