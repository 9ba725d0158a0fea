import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { DeviceOpener } from '../../../engine/collate/device.js'
import { absolutePath, resolvePaths } from '../../../engine/config/file.js'
import { settingsFor } from '../../../engine/config/parse.js'
import { configFileAt } from '../../../engine/config/probe.js'
import type { Config, Settings } from '../../../engine/config/schema.js'
import type { DatasetDescription } from '../../../engine/dataset/description.js'
import { abortedError, BatchscopeError, serialiseError } from '../../../engine/errors/errors.js'
import { refuseInsideDataset } from '../../../engine/export/dataset-guard.js'
import { selectSplit } from '../../../engine/formats/open.js'
import type { Source } from '../../../engine/formats/source.js'
import type { HostOptions, LoaderCore } from '../../../engine/loader/types.js'
import { reclaimShared } from '../../../engine/runtime/reclaim.js'
import type { WorkOptions } from '../../../engine/runtime/task.js'
import type { Status, WorkspaceState } from '../../preload/calls/workspace.js'
import { demoFolder, ensureDemo } from '../demo/demo.js'
import { indexDataset, stillServes, summarise, type Indexed } from './indexing.js'
import type { ModuleConsent } from './module-consent.js'
import { digestOf, type Preferences } from './preferences.js'
import { bareConfig, suggestedConfig } from './starting-config.js'

export interface OpenDataset {
  /** Changes whenever the dataset is opened or indexed again. */
  sourceId: number
  source: Source
  /** With absolute paths. */
  config: Config
  split: string
  description: DatasetDescription
  /** The settings in force for `split`. */
  settings: Settings
}

/** One path that the user opened. */
interface Session {
  id: number
  path: string
  config?: Config
  /** The config as its file has it, when the path is a config file. */
  fileConfig?: Config
  startingConfig?: Config
  /** A dataset seen for the first time gets a suggested pipeline, once its fields are known. */
  needsPipeline?: boolean
}

function originOf({ fileConfig }: Session): string {
  return fileConfig ? digestOf(JSON.stringify(fileConfig)) : ''
}

/** The open dataset and its config. */
export class Workspace {
  private session?: Session
  private indexed?: Indexed
  private status: Status = { phase: 'empty' }
  private opening?: AbortController
  private lastId = 0
  private lastEdit = 0
  private readonly changeListeners = new Set<(dataset: OpenDataset | undefined) => void>()

  constructor(
    private readonly preferences: Preferences,
    private readonly consent: ModuleConsent,
    private readonly onState: (state: WorkspaceState) => void,
    private readonly openDevice: DeviceOpener,
  ) {}

  /** Throws while no dataset is open. */
  current(): OpenDataset {
    const { status } = this
    const source = this.indexed?.source
    const config = this.session?.config
    if (!source || !config || status.phase !== 'ready') {
      throw new BatchscopeError('CLOSED', 'No dataset is open.\nOpen one from the File menu.')
    }
    const { split, description } = selectSplit(source, config.dataset.split)
    return {
      sourceId: status.dataset.sourceId,
      source,
      config,
      split,
      description,
      settings: settingsFor(config, split),
    }
  }

  /** Runs after each change of dataset, split or config, with undefined when the dataset closes. Returns its undo. */
  onChange(listener: (dataset: OpenDataset | undefined) => void): () => void {
    this.changeListeners.add(listener)
    return () => this.changeListeners.delete(listener)
  }

  /** Opens a loader on the current split, with the current config unless another is given. The caller closes it. */
  async openLoader({ config: given, ...options }: HostOptions & { config?: Config } = {}): Promise<LoaderCore> {
    const { source, split, config } = this.current()
    await this.confirmModules(given ?? config)
    const { openCore } = await import('../../../engine/loader/open.js')
    if (options.signal?.aborted) throw abortedError()
    return openCore(given ?? config, { openDevice: this.openDevice, ...options, source, split })
  }

  /** Throws unless the user allows the config's modules to run. `openLoader` does this by itself. */
  confirmModules(config: Config = this.current().config): Promise<void> {
    return this.consent.require(config)
  }

  reviewModules(): void {
    this.consent.forgetRefusals()
  }

  async refuseInsideDataset(target: string): Promise<void> {
    const config = this.session?.config
    if (config && this.indexed) await refuseInsideDataset(target, config.dataset.path, this.indexed.source.root)
  }

  /** Never rejects: a failure becomes the workspace's state. */
  open(location: string): Promise<void> {
    this.session = { id: ++this.lastId, path: absolutePath(location) }
    this.consent.forgetRefusals()
    return this.reload()
  }

  openDemo(): Promise<void> {
    return this.open(demoFolder())
  }

  /** Reads the config file and indexes the dataset again. */
  reload(): Promise<void> {
    return this.attempt(async (session, options) => {
      if (session.path === demoFolder()) await ensureDemo(options)
      const fileConfig = await configFileAt(session.path)
      if (!session.config || !isDeepStrictEqual(fileConfig, session.fileConfig)) {
        const edited = await this.preferences.editedConfig(session.path, originOf({ ...session, fileConfig }))
        if (options.signal?.aborted) return
        session.fileConfig = fileConfig
        session.startingConfig = fileConfig ?? bareConfig(session.path)
        session.config = edited ?? session.startingConfig
        session.needsPipeline = !edited && !fileConfig
      }
      await this.index(session, session.config, options)
    })
  }

  cancelOpening(): void {
    if (this.status.phase !== 'opening') return
    this.opening?.abort()
    this.setStatus({ phase: 'empty' })
  }

  /** Takes effect before it returns, so the window's next call already sees the new config. */
  async setConfig(sessionId: number, edit: number, edited: Config): Promise<void> {
    const { session } = this
    this.lastEdit = edit
    if (session?.id !== sessionId || !session.config) return this.publish()

    const config = (session.config = resolvePaths(edited, path.dirname(session.path)))
    const saved = session.needsPipeline
      ? undefined
      : this.preferences.saveConfig(session.path, originOf(session), config)
    if (this.indexed && stillServes(this.indexed, config.dataset)) {
      this.setStatus(this.status)
    } else {
      void this.attempt((_session, options) => this.index(session, config, options))
    }
    await saved
  }

  /** The state for a page that has just loaded, and so counts its edits from 0. */
  connect(): WorkspaceState {
    this.lastEdit = 0
    return this.state()
  }

  publish(): void {
    this.onState(this.state())
  }

  close(): void {
    this.opening?.abort()
    this.session = undefined
    this.setStatus({ phase: 'empty' })
  }

  private state(): WorkspaceState {
    const { id = 0, path: location, config, startingConfig } = this.session ?? {}
    const name = location === demoFolder() ? 'Demo dataset' : path.basename(location ?? '')
    const { status, lastEdit } = this
    return {
      sessionId: id,
      path: location,
      name,
      status,
      config,
      startingConfig,
      lastEdit,
      recent: this.preferences.settings.recent,
    }
  }

  private setStatus(status: Status): void {
    if (status.phase !== 'ready' && this.indexed) {
      this.indexed = undefined
      // How much a source holds is not known here, and it may be gigabytes.
      reclaimShared(Infinity)
    }
    this.status = status
    this.publish()
    const dataset = status.phase === 'ready' ? this.current() : undefined
    for (const listener of this.changeListeners) listener(dataset)
  }

  /** Runs one attempt at opening, in place of any that is under way. */
  private async attempt(work: (session: Session, options: WorkOptions) => Promise<void>): Promise<void> {
    if (!this.session) return
    this.opening?.abort()
    const { signal } = (this.opening = new AbortController())
    this.setStatus({ phase: 'opening' })
    const onProgress: WorkOptions['onProgress'] = (progress) => {
      if (signal.aborted || this.status.phase !== 'opening') return
      this.status = { phase: 'opening', progress }
      this.publish()
    }
    await work(this.session, { signal, onProgress }).catch((error: unknown) => {
      if (!signal.aborted) this.setStatus({ phase: 'failed', error: serialiseError(error) })
    })
  }

  private async index(session: Session, config: Config, options: WorkOptions): Promise<void> {
    if (config.dataset.format === 'module') await this.consent.require(config)
    const indexed = await indexDataset(config.dataset, options)
    const { source } = indexed
    if (options.signal?.aborted) return
    const dataset = summarise(source, ++this.lastId)
    session.startingConfig =
      session.fileConfig ?? suggestedConfig(bareConfig(session.path), source, dataset.defaultSplit)
    if (session.needsPipeline) {
      session.needsPipeline = false
      session.config = suggestedConfig(config, source, dataset.defaultSplit)
      const optionsWereSet = !isDeepStrictEqual(session.config, session.startingConfig)
      if (optionsWereSet) void this.preferences.saveConfig(session.path, '', session.config)
    }
    if (session.path !== demoFolder()) this.preferences.addRecent(session.path)
    this.indexed = indexed
    this.setStatus({ phase: 'ready', dataset })
  }
}
