import { app } from 'electron'
import {
  KnownMachines,
  openService,
  RemoteService,
  spawnService,
  type Login,
  type Service,
  type ServiceEvent,
  type UntypedCaller,
} from '../../engine/service/index.js'
import { openHiddenWindow } from './gpu/window.js'
import type { MainWindow } from './window.js'

type Listener = (event: ServiceEvent) => void

/** The engine that the window works with: this computer's, or another machine's. */
export class Connection implements Service {
  readonly known: KnownMachines
  remote?: RemoteService
  private local!: Service
  private readonly closing = new AbortController()
  /** Logins, and the closing of connections, which quitting waits for. */
  private readonly unfinished: Promise<unknown>[] = []

  constructor(
    private readonly window: MainWindow,
    private readonly onEvent: Listener,
  ) {
    this.known = new KnownMachines(app.getPath('userData'), (notice) => window.notify(notice))
  }

  get machine(): string | undefined {
    return this.remote?.link.machine
  }

  readonly call = ((name, input, options) =>
    ((this.remote ?? this.local).call as UntypedCaller)(
      name,
      input,
      options,
    )) satisfies UntypedCaller as Service['call']

  /** The local service runs in this process unless BATCHSCOPE_SERVICE is "child". Only here can it reach the GPU window. */
  async start(): Promise<void> {
    const onEvent: Listener = (event) => (event.kind === 'notice' || !this.remote) && this.onEvent(event)
    const options = { dataFolder: app.getPath('userData'), onEvent }
    const inChild = process.env.BATCHSCOPE_SERVICE === 'child'
    this.local = inChild ? spawnService(options) : await openService({ ...options, openDevice: openHiddenWindow })
  }

  /** If this fails, the window stays where it is. */
  logIn(login: Login, signal: AbortSignal): Promise<RemoteService> {
    let service: RemoteService | undefined
    const isInUse = (): boolean => service !== undefined && service === this.remote
    const connecting = RemoteService.connect(
      {
        ...login,
        known: this.known,
        onEvent: (event) => (event.kind === 'notice' || isInUse()) && this.onEvent(event),
        onLink: (link) => isInUse() && this.window.send({ kind: 'link', link }),
      },
      AbortSignal.any([signal, this.closing.signal]),
    ).then((connected) => (service = connected))
    this.unfinished.push(Promise.allSettled([connecting]))
    return connecting
  }

  /** The page is loaded again, so that nothing of one machine is ever shown as another's. */
  async switchTo(remote?: RemoteService): Promise<void> {
    const left = this.remote
    this.window.disconnect()
    this.remote = remote
    this.unfinished.push(left ? left.close() : this.local.call('workspace.close'), this.known.use(this.machine))
    this.onEvent({ kind: 'workspace', state: await this.call('workspace.state') })
    await this.window.load()
  }

  async close(): Promise<void> {
    this.closing.abort()
    await Promise.allSettled([this.local.close(), this.remote?.close(), ...this.unfinished])
  }
}
