import path from 'node:path'
import { app, BrowserWindow, dialog, nativeTheme, type WebFrameMain } from 'electron'
import { serialiseError, type Notice } from '../../engine/service/index.js'
import { CHANNELS, type AppEvent } from '../preload/messages.js'
import { PAGE_URL } from './page-protocol.js'

/** A page that crashes again this soon would probably do so for ever, so the user decides. */
const REPEATED_CRASH_MS = 10_000

/** The app's one visible window. Its page holds no state that the main process cannot give it again. */
export class MainWindow {
  readonly browserWindow = new BrowserWindow({
    title: 'Batchscope',
    icon: path.join(app.getAppPath(), 'assets/icon.png'),
    width: 1440,
    height: 900,
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#131417' : '#ffffff',
    webPreferences: {
      preload: path.join(import.meta.dirname, '../preload/bridge.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })

  /** Notices wait here while no page is listening. */
  private heldNotices?: Notice[] = []
  private lastCrashMs = -Infinity

  constructor() {
    const { webContents } = this.browserWindow
    webContents.on('render-process-gone', (_event, { reason }) => {
      // Loading a page from inside this event crashes the main process.
      if (reason !== 'clean-exit') setImmediate(() => void this.recover(reason))
    })
    this.onPageGone(() => this.disconnect())
  }

  load(): Promise<void> {
    return this.browserWindow.loadURL(PAGE_URL)
  }

  owns(frame: WebFrameMain | null): boolean {
    return (
      !this.browserWindow.isDestroyed() && frame === this.browserWindow.webContents.mainFrame && frame.url === PAGE_URL
    )
  }

  /** Marks the page as listening, and hands over the notices that waited for it. */
  connect(): Notice[] {
    const notices = this.heldNotices ?? []
    this.heldNotices = undefined
    return notices
  }

  /** The page hears nothing more, and the next one collects the notices. */
  disconnect(): void {
    this.heldNotices ??= []
  }

  send(event: AppEvent): void {
    if (!this.heldNotices && !this.browserWindow.isDestroyed())
      this.browserWindow.webContents.send(CHANNELS.event, event)
  }

  /** Shows a toast. */
  notify(notice: Notice): void {
    this.heldNotices?.push(notice)
    this.send({ kind: 'notice', notice })
  }

  /** Shows the failure of work that nobody waits for. */
  report(work: unknown): void {
    Promise.resolve(work).catch((thrown: unknown) => {
      const { code, message } = serialiseError(thrown)
      if (code !== 'CLOSED') this.notify({ tone: 'danger', message })
    })
  }

  /** Runs when the page crashes or is replaced by a reload. */
  onPageGone(listener: () => void): void {
    this.browserWindow.webContents.on('render-process-gone', listener).on('did-navigate', listener)
  }

  private async recover(reason: string): Promise<void> {
    if (this.browserWindow.isDestroyed()) return
    const cause = reason === 'oom' ? 'ran out of memory' : 'crashed'
    const repeated = performance.now() - this.lastCrashMs < REPEATED_CRASH_MS
    this.lastCrashMs = performance.now()
    if (repeated) {
      const { response } = await dialog.showMessageBox(this.browserWindow, {
        type: 'error',
        message: `The window ${cause} again.`,
        detail: 'Your config is saved. If reloading does not help, close other programs to free some memory.',
        buttons: ['Reload', 'Quit'],
        cancelId: 1,
      })
      if (response === 1 || this.browserWindow.isDestroyed()) return app.quit()
    }
    this.notify({
      tone: 'warning',
      message: `The window ${cause} and was reloaded.\nYour dataset and config are as you left them.`,
    })
    this.browserWindow.webContents.reload()
  }
}

/** No window of the app ever leaves its page, opens another, or has a permission. Call this before Electron is ready. */
export function confineWindows(): void {
  app.on('session-created', (session) => {
    session.setPermissionRequestHandler((_contents, _permission, decide) => decide(false))
    session.setPermissionCheckHandler(() => false)
  })
  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.on('will-frame-navigate', (event) => event.preventDefault())
    contents.on('will-attach-webview', (event) => event.preventDefault())
  })
}

/** V8 would let the page's garbage grow to several times its live heap. Call this before Electron is ready. */
export function limitPageGarbage(): void {
  const given = app.commandLine.getSwitchValue('js-flags')
  app.commandLine.appendSwitch('js-flags', `--max-semi-space-size=4 --heap-growing-percent=50 ${given}`.trim())
}
