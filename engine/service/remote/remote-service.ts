import { setTimeout as delay } from 'node:timers/promises'
import { toBatchscopeError, type BatchscopeError } from '../../errors/errors.js'
import type { Link } from '../calls/address.js'
import type { UntypedCaller } from '../calls/call.js'
import { remoteCaller } from '../calls/remote.js'
import { workspaceCalls, type WorkspaceState } from '../calls/workspace.js'
import type { Service } from '../contract.js'
import { validated } from '../dispatch.js'
import type { ServiceEvent } from '../events.js'
import { closedError } from '../service.js'
import type { ServiceChild, Unasked } from '../transport/child.js'
import { expandPictures } from '../transport/pictures.js'
import type { KnownMachines } from './known-machines.js'
import { LastingLine } from './lasting-line.js'
import { logIn, type Login } from './login.js'

export interface RemoteOptions extends Login {
  known: KnownMachines
  onEvent: (event: ServiceEvent) => void
  onLink: (link: Link) => void
}

const RETRY_SECONDS = [0, 1, 2, 4, 8, 15]
/** A connection that ends sooner counts as one more failed try. */
const SHORT_LIFE_MS = 30_000
/** An engine that keeps dying is probably killed by what it opens. */
const MOST_RESTARTS = 2
/** The engine ends by itself, so a dead link need not hold up quitting. */
const CLOSING_MS = 4_000

/** The service on another machine. When the link drops, it connects again and takes up the session where it was. */
export class RemoteService implements Service {
  link: Link
  private readonly line = new LastingLine(closedError())
  private readonly caller = remoteCaller(this.line)
  private readonly closing = new AbortController()
  private child?: ServiceChild
  /** Reaches the newest connection, even while the views still wait for it. */
  private direct?: Service['call']
  /** As the client knows it: with its latest edit, confirmed or not. */
  private state?: WorkspaceState
  /** For each path, so that the answer to an earlier edit is not taken for the answer to it. */
  private readonly latestEdits = new Map<string, unknown>()
  private withheld?: WorkspaceState
  private reconnecting?: Promise<void>
  private tries = 0

  private constructor(private readonly options: RemoteOptions) {
    this.link = { machine: options.address.machine, phase: 'reconnecting' }
  }

  /** Rejects, with the cause and the fix, unless the engine there answers. */
  static async connect(options: RemoteOptions, signal: AbortSignal): Promise<RemoteService> {
    const service = new RemoteService(options)
    await service.attach(signal)
    await options.known.remember(options.address.machine, options.engine)
    return service
  }

  readonly call = (async (name, input, options) => {
    if (this.closing.signal.aborted) throw closedError()
    if (this.link.phase !== 'connected') {
      if (name === 'workspace.state' && this.state) return this.state
      // Taking up the session may be what asks.
      if (name === 'workspace.answerConsent') return (this.direct as UntypedCaller)(name, input)
    }
    const reply = this.caller.call(name, input, options)
    return name === 'workspace.setConfig' ? this.keepUntil(reply, input) : expandPictures(await reply)
  }) satisfies UntypedCaller as Service['call']

  /** For a link that is lost. */
  retry(): void {
    if (this.link.phase !== 'lost') return
    this.tries = 0
    this.reconnecting = this.reconnect()
  }

  async close(): Promise<void> {
    this.closing.abort()
    await Promise.all([this.child?.close(CLOSING_MS), this.reconnecting])
    this.line.failAll(closedError())
    // A read waits for the saves before it.
    await this.options.known.list()
  }

  /** An edit stays on this computer's disk until the other machine says that it is on its own. */
  private async keepUntil(confirmed: Promise<unknown>, input: unknown): Promise<void> {
    const { state, link, options } = this
    const { sessionId, edit, config } = validated(workspaceCalls['workspace.setConfig'].input, input)
    if (state?.path === undefined || state.sessionId !== sessionId) return void (await confirmed)
    const { path, startingConfig: base } = state
    this.state = { ...state, config, lastEdit: edit }
    this.latestEdits.set(path, input)
    void options.known.setUnsent(link.machine, path, { path, config, base })
    await confirmed
    if (this.latestEdits.get(path) === input) await options.known.setUnsent(link.machine, path)
  }

  private receive(message: Unasked): void {
    if (message.kind === 'update') return this.caller.update(message.id, message.update)
    const { event } = message
    if (event.kind !== 'workspace') return this.options.onEvent(event)
    // While a session is being taken up its config is absent for a time, which would end the undo history.
    if (this.link.phase === 'connected') this.publish(event.state)
    else this.withheld = event.state
  }

  private publish(state: WorkspaceState): void {
    const { sessionId, lastEdit = 0, config } = this.state ?? {}
    this.state = state.sessionId === sessionId && state.lastEdit < lastEdit ? { ...state, config, lastEdit } : state
    this.options.onEvent({ kind: 'workspace', state })
  }

  private async attach(signal: AbortSignal): Promise<void> {
    const child = (this.child = await logIn(this.options, (message) => this.receive(message), signal))
    this.withheld = undefined
    const born = performance.now()
    // Below zero, where the views' calls have no numbers.
    const { call } = remoteCaller({
      call: (id, name, input) => child.call(-id, name, input),
      cancel: (id) => child.cancel(-id),
    })
    this.direct = call as Service['call']
    try {
      const state = await this.restore(this.direct, signal)
      signal.throwIfAborted()
      if (this.state) this.publish(this.withheld ?? state)
      else this.state = state
    } catch (error) {
      await child.close(CLOSING_MS)
      throw error
    }
    this.line.switchTo(child)
    this.setLink('connected')
    void child.ended.then((error) => {
      this.line.switchTo(error)
      if (performance.now() - born > SHORT_LIFE_MS) this.tries = 0
      if (!this.closing.signal.aborted) this.reconnecting = this.reconnect(error)
    })
  }

  /** Hands over the edits that were never confirmed, in this run of the app or an earlier one, and opens what was open. */
  private async restore(call: Service['call'], signal: AbortSignal): Promise<WorkspaceState> {
    const { known, onEvent } = this.options
    const { machine } = this.link
    const { path, sessionId = 0, lastEdit = 0, status, config } = this.state ?? {}
    for (const edit of (await known.find(machine))?.unsent ?? []) {
      const latest = this.latestEdits.get(edit.path)
      try {
        await call('workspace.keepEdit', edit, { signal })
        if (this.latestEdits.get(edit.path) === latest) await known.setUnsent(machine, edit.path)
      } catch (error) {
        if (this.child?.hasEnded || signal.aborted) throw error
        const message = `Your last edit of ${edit.path} is still only on this computer.\n${toBatchscopeError(error).message}`
        onEvent({ kind: 'notice', notice: { tone: 'warning', message } })
      }
    }
    if (path !== undefined && status?.phase !== 'empty') {
      const unsaved = status?.phase !== 'ready' && lastEdit > 0 ? config : undefined
      await call('workspace.resume', { path, sessionId, lastEdit, config: unsaved }, { signal })
    }
    return call('workspace.state')
  }

  /** Goes on for as long as the trouble is one that may pass by itself. */
  private async reconnect(cause?: BatchscopeError): Promise<void> {
    const { signal } = this.closing
    while (!signal.aborted) {
      const mayPass =
        cause?.code === 'WORKER_FAILED' ? this.tries < MOST_RESTARTS : !cause || cause.code === 'SSH_UNREACHABLE'
      this.setLink(mayPass ? 'reconnecting' : 'lost', cause)
      if (!mayPass) return
      try {
        await delay(1000 * (RETRY_SECONDS.at(this.tries++) ?? RETRY_SECONDS.at(-1)!), undefined, { signal })
        return await this.attach(signal)
      } catch (error) {
        cause = toBatchscopeError(error)
      }
    }
  }

  private setLink(phase: Link['phase'], error?: BatchscopeError): void {
    this.link = { machine: this.link.machine, phase, error: error?.toJSON() }
    this.options.onLink(this.link)
  }
}
