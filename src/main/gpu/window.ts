import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, BrowserWindow, session, type Session } from 'electron'
import { closedError, deviceOpener, messageOf, type Host, type HostMessage } from '../../../engine/service/index.js'
import { GPU_CHANNELS } from './channels.js'

const PAGE = path.join(import.meta.dirname, 'page.html')
const gpuWindows = new WeakSet<BrowserWindow>()
let quitting = false

export function isGpuWindow(window: BrowserWindow): boolean {
  return gpuWindows.has(window)
}

function appIsClosing(): boolean {
  return quitting || BrowserWindow.getAllWindows().every((window) => window.isDestroyed() || isGpuWindow(window))
}

/** Call once, before the app is ready. */
export function prepareWebGpu(): void {
  // Without this switch, Linux and machines with no GPU offer no adapter.
  app.commandLine.appendSwitch('enable-unsafe-webgpu')
  // Otherwise Chromium refuses a page whose device was lost a second one.
  app.disableDomainBlockingFor3DAPIs()
  app.on('before-quit', () => (quitting = true))
  app.on('browser-window-created', (_event, window) => {
    window.once('closed', () => {
      if (isGpuWindow(window) || !appIsClosing()) return
      for (const hidden of BrowserWindow.getAllWindows().filter(isGpuWindow)) hidden.destroy()
    })
  })
}

/** The preload can read files, so its session may load the one page and nothing else. */
function lockedSession(): Session {
  const locked = session.fromPartition('gpu')
  const isOwnPage = (url: string): boolean => decodeURI(url) === decodeURI(pathToFileURL(PAGE).href)
  locked.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !isOwnPage(url) }))
  return locked
}

function startWindow(ringPath: string, report: (message: HostMessage) => void): Host {
  const window = new BrowserWindow({
    show: false,
    width: 1,
    height: 1,
    skipTaskbar: true,
    focusable: false,
    paintWhenInitiallyHidden: false,
    webPreferences: {
      preload: path.join(import.meta.dirname, 'preload.cjs'),
      session: lockedSession(),
      sandbox: false,
      contextIsolation: true,
      nodeIntegration: false,
      backgroundThrottling: false,
      spellcheck: false,
    },
  })
  gpuWindows.add(window)
  if (process.platform === 'darwin') window.excludedFromShownWindowsMenu = true
  const { webContents } = window
  // Electron crashes if a window is destroyed or created inside some of these events, so the report waits a turn.
  const lose = (reason: string): void => {
    setImmediate(() =>
      report(appIsClosing() ? { kind: 'ended', error: closedError().toJSON() } : { kind: 'lost', reason }),
    )
  }
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-navigate', (event) => event.preventDefault())
  webContents.on('render-process-gone', (_event, { reason }) => lose(`the hidden window's process ended (${reason})`))
  webContents.on('preload-error', (_event, _file, error) => lose(`the hidden window failed (${error.message})`))
  webContents.ipc.on(GPU_CHANNELS.report, (_event, message: HostMessage) => {
    if (message.kind === 'lost') lose(message.reason)
    else report(message)
  })
  window.once('closed', () => lose('the hidden window was closed'))
  const send = (channel: string, message: unknown): void => {
    if (!window.isDestroyed() && !webContents.isCrashed()) webContents.send(channel, message)
  }
  window.loadURL(pathToFileURL(PAGE).href).then(
    () => {
      send(GPU_CHANNELS.open, ringPath)
      webContents.on('did-navigate', () => lose('the hidden window was reloaded'))
    },
    (error: unknown) => lose(`the hidden window did not load (${messageOf(error)})`),
  )
  return {
    send: (request) => send(GPU_CHANNELS.request, request),
    stop() {
      if (!window.isDestroyed()) window.destroy()
      return Promise.resolve()
    },
  }
}

const openInWindow = deviceOpener(startWindow)

/** Opens a collator in a hidden window of its own, which lasts until the collator or the app's last window closes. */
export const openHiddenWindow: typeof openInWindow = (expectedBytes) =>
  appIsClosing() ? Promise.reject(closedError()) : openInWindow(expectedBytes)
