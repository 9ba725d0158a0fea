import { existsSync } from 'node:fs'
import path from 'node:path'
import { absolutePath } from '../../config/file.js'
import { settingsFor } from '../../config/split-settings.js'
import type { Config, Settings } from '../../config/schema.js'
import type { DatasetDescription } from '../../dataset/description.js'
import { BatchscopeError, serialiseError } from '../../errors/errors.js'
import { refuseInsideDataset } from '../../export/dataset-guard.js'
import { selectSplit } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import { realLocation } from '../../runtime/paths.js'
import { reclaimShared } from '../../runtime/reclaim.js'
import type { WorkOptions } from '../../runtime/task.js'
import { isUrl, resolveLocation } from '../../storage/location.js'
import type { Resumption, UnsentEdit } from '../calls/machine.js'
import { splitOf, type Status, type WorkspaceState } from '../calls/workspace.js'
import { CodeRunner } from '../code/code-runner.js'
import { DEMO_TITLES, demoAt, demoFolder, ensureDemo } from '../demo/demo.js'
import type { ServiceEvent } from '../events.js'
import { writeConfigAt } from './config-file.js'
import { FileWatch } from './file-watch.js'
import { describedBy, indexDataset, stillServes, summarise, type Indexed } from './indexing.js'
import type { ModuleConsent } from './module-consent.js'
import type { Preferences } from './preferences.js'
import { Session } from './session.js'

export interface OpenDataset {
  /** Changes whenever the dataset is opened or indexed again. */
  sourceId: number
  source: Source
  /** With absolute paths. */
  config: Config
  /** The split on view. */
  split: string
  description: DatasetDescription
  /** The settings in force for `split`. */
  settings: Settings
}

/** A `file:` address that names no local file then fails as any missing path does. */
function locate(location: string): string {
  try {
    return absolutePath(location)
  } catch {
    return path.resolve(location)
  }
}

/** Which dataset is open, and the way there: opening, failing, indexing again and closing. */
export class Workspace {
  readonly code = new CodeRunner(() => void this.reload())
  private session?: Session
  private indexed?: Indexed
  private status: Status = { phase: 'empty' }
  private opening?: AbortController
  /** Starts from the clock, so that a client whose service was restarted never meets an id twice. */
  private lastId = Date.now()
  private readonly changeListeners = new Set<(dataset: OpenDataset | undefined) => void>()
  private readonly leaveListeners: (() => void)[] = []
  private readonly fileWatch = new FileWatch(() => void this.session?.checkFile().then(() => this.publish()))

  constructor(
    private readonly preferences: Preferences,
    private readonly consent: ModuleConsent,
    private readonly onEvent: (event: ServiceEvent) => void,
  ) {}

  /** Throws while no dataset is open. */
  current(): OpenDataset {
    const { status } = this
    const source = this.indexed?.source
    const config = this.session?.config
    if (!source || !config || status.phase !== 'ready') {
      throw new BatchscopeError('CLOSED', 'No dataset is open.\nOpen one from the File menu.')
    }
    const { split, description } = selectSplit(source, splitOf(this.state()))
    return {
      sourceId: status.dataset.sourceId,
      source,
      config,
      split,
      description,
      settings: settingsFor(config, split, source),
    }
  }

  /** Runs after each change of dataset, split or config, with undefined when the dataset closes. Returns its undo. */
  onChange(listener: (dataset: OpenDataset | undefined) => void): () => void {
    this.changeListeners.add(listener)
    return () => this.changeListeners.delete(listener)
  }

  async refuseInsideDataset(target: string): Promise<void> {
    const config = this.session?.config
    if (!config) return
    const { path: dataset } = config.dataset
    await refuseInsideDataset(target, dataset, this.indexed?.source.root ?? dataset)
  }

  /** Never rejects: a failure becomes the workspace's state. */
  open(location: string): Promise<void> {
    this.session = new Session(++this.lastId, locate(location), this.preferences)
    this.consent.forgetRefusals()
    return this.reload()
  }

  /** Takes up a session that another process began, so that the client's undo history and later edits still fit. */
  async resume({ path: location, sessionId, lastEdit, config }: Resumption): Promise<void> {
    this.session = new Session(sessionId, location, this.preferences)
    this.session.lastEdit = lastEdit
    if (!config) return this.reload()
    return this.attempt(async (session, options) => {
      await session.load(options.signal)
      await this.index(session, session.edit(config), options)
    })
  }

  keepEdit({ path: location, config, base }: UnsentEdit): Promise<void> {
    return new Session(0, location, this.preferences).keep(config, base)
  }

  openLast(): Promise<void> {
    return this.open(this.preferences.lastOpened() ?? demoFolder(this.preferences.settings.lastDemo ?? 'scenes'))
  }

  /** Reads the config file and indexes the dataset again. */
  reload(): Promise<void> {
    return this.attempt(async (session, options) => {
      const demo = demoAt(session.path)
      if (demo) await ensureDemo(demo, options)
      await this.index(session, await session.load(options.signal), options)
    })
  }

  cancelOpening(): void {
    if (this.status.phase !== 'opening') return
    this.opening?.abort()
    this.setStatus({ phase: 'empty' })
  }

  /** Takes effect at once, so the client's next call sees the new config. Resolves when its exclusions are pinned. */
  async setConfig(sessionId: number, edit: number, edited: Config): Promise<void> {
    const session = this.sessionToEdit(sessionId, edit)
    if (!session) return this.publish()
    const config = session.edit(edited)
    if (this.indexed && stillServes(this.indexed, config.dataset)) {
      this.setStatus(this.status)
      if (await session.pin(this.indexed.source)) this.setStatus(this.status)
    } else {
      void this.attempt((_session, options) => this.index(session, config, options))
    }
  }

  viewSplit(sessionId: number, edit: number, split: string): void {
    this.sessionToEdit(sessionId, edit)?.view(split)
    this.setStatus(this.status)
  }

  settleOffer(sessionId: number): void {
    if (this.session?.id === sessionId) this.session.settleOffer()
    this.publish()
  }

  /** Gives false, having written nothing, if that would replace a text that the user has not seen. */
  async writeConfig(file: string, overwrite: boolean): Promise<boolean> {
    const { session } = this
    if (!session?.config) throw new BatchscopeError('USAGE', 'There is no config to save.\nOpen a dataset first.')
    await this.refuseInsideDataset(file)
    const isOwn = file === session.path
    if (!overwrite && existsSync(file) && !(isOwn && (await session.checkFile()))) return false
    if (this.indexed) await session.pin(this.indexed.source)
    const { config } = session
    await writeConfigAt(file, config, isOwn ? session.file?.spellings : undefined)
    await this.takeSaved(session, file, config)
    return true
  }

  /** Says that the app has written `file` from `config`, which is then no outside change if that file is the open one. */
  async noteWritten(file: string, config: Config): Promise<void> {
    const { session } = this
    if (session && (await realLocation(file)) === (await realLocation(session.path))) {
      await this.takeSaved(session, session.path, config)
    }
  }

  clearRecent(): void {
    this.preferences.clearRecent()
    this.publish()
  }

  onViewsLeft(listener: () => void): void {
    this.leaveListeners.push(listener)
  }

  leaveViews(): void {
    for (const listener of this.leaveListeners) listener()
  }

  close(): void {
    this.opening?.abort()
    this.session = undefined
    this.setStatus({ phase: 'empty' })
  }

  state(): WorkspaceState {
    const {
      id = 0,
      path: location,
      config,
      startingConfig,
      viewedSplit,
      lastEdit = 0,
      file,
      fileLoads,
      offer,
    } = this.session ?? {}
    const demo = demoAt(location)
    const name = demo
      ? DEMO_TITLES[demo]
      : path.basename(location && isUrl(location) ? resolveLocation(location) : (location ?? ''))
    return {
      sessionId: id,
      path: location,
      name,
      status: this.status,
      config,
      startingConfig,
      hasFile: file !== undefined,
      fileLoads,
      offer,
      viewedSplit,
      lastEdit,
      recent: this.preferences.settings.recent,
    }
  }

  private async takeSaved(session: Session, file: string, written: Config): Promise<void> {
    const isLatest = await session.savedAs(file, written)
    if (session !== this.session) return
    if (isLatest && this.indexed) this.indexed = describedBy(this.indexed, session.config!.dataset)
    this.preferences.addRecent(file)
    this.setStatus(this.status)
  }

  private publish(): void {
    this.code.follow(
      this.status.phase === 'empty' ? undefined : this.session?.config?.dataset,
      this.indexed?.source.code?.sources,
    )
    this.fileWatch.follow(this.session?.file && this.session.path)
    this.onEvent({ kind: 'workspace', state: this.state() })
  }

  /** An edit may arrive after the user has opened something else. */
  private sessionToEdit(sessionId: number, edit: number): Session | undefined {
    const { session } = this
    if (session?.id !== sessionId) return undefined
    session.lastEdit = edit
    return session.config && session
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
    const { session } = this
    if (!session) return
    this.opening?.abort()
    const { signal } = (this.opening = new AbortController())
    this.setStatus({ phase: 'opening' })
    const onProgress: WorkOptions['onProgress'] = (progress) => {
      if (signal.aborted || this.status.phase !== 'opening') return
      this.status = { phase: 'opening', progress }
      this.publish()
    }
    await work(session, { signal, onProgress }).catch((error: unknown) => {
      if (!signal.aborted) this.setStatus({ phase: 'failed', error: serialiseError(error) })
    })
    if (!signal.aborted && (await session.lookElsewhere(this.indexed?.source))) this.publish()
  }

  private async index(session: Session, config: Config, options: WorkOptions): Promise<void> {
    const code = await this.code.optionsFor(config.dataset)
    if (code || config.dataset.format === 'module') await this.consent.require(config, options.signal)
    const indexed = await indexDataset(config.dataset, { ...options, code })
    const { source } = indexed
    if (options.signal?.aborted) return
    session.fitTo(source, config)
    await session.pin(source, options)
    if (options.signal?.aborted) return
    const demo = demoAt(session.path)
    if (demo) this.preferences.noteDemo(demo)
    else this.preferences.addRecent(session.path)
    this.indexed = indexed
    this.setStatus({ phase: 'ready', dataset: summarise(source, ++this.lastId) })
  }
}
