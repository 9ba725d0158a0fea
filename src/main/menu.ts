import { app, Menu, type MenuItemConstructorOptions } from 'electron'
import { VIEW_NAMES, type Command } from '../preload/messages.js'
import { connect, disconnect } from './connect.js'
import type { Desktop } from './context.js'
import { chooseDataset } from './desktop.js'

const separator: MenuItemConstructorOptions = { type: 'separator' }
const isMac = process.platform === 'darwin'

export function installMenu(desktop: Desktop, recent: string[]): void {
  const { service, window } = desktop
  const { call } = service
  const item = (label: string, accelerator: string | undefined, act: () => unknown): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => window.report(act()),
  })
  const command = (label: string, accelerator: string, name: Command): MenuItemConstructorOptions =>
    item(label, accelerator, () => window.send({ kind: 'command', command: name }))
  // A single ampersand would mark an access key.
  const recentItems = recent.map((path) =>
    item(path.replaceAll('&', '&&'), undefined, () => call('workspace.open', path)),
  )
  const template: MenuItemConstructorOptions[] = [
    {
      label: '&File',
      submenu: [
        item('Open Folder…', 'CmdOrCtrl+O', () => chooseDataset(desktop, 'folder')),
        item('Open File or Config…', 'CmdOrCtrl+Shift+O', () => chooseDataset(desktop, 'file')),
        command('Open URL…', 'CmdOrCtrl+L', 'openUrl'),
        {
          label: 'Open Recent',
          enabled: recent.length > 0,
          submenu: [...recentItems, separator, item('Clear List', undefined, () => call('workspace.clearRecent'))],
        },
        item('Open Demo Dataset', undefined, () => call('workspace.openDemo', 'scenes')),
        item('Open Detection Demo', undefined, () => call('workspace.openDemo', 'detection')),
        separator,
        item('Connect…', 'CmdOrCtrl+K', () => connect(desktop)),
        { ...item('Disconnect', undefined, () => disconnect(desktop)), enabled: service.remote !== undefined },
        separator,
        command('Save', 'CmdOrCtrl+S', 'save'),
        command('Save As…', 'CmdOrCtrl+Shift+S', 'saveAs'),
        separator,
        item('Reload Dataset', 'CmdOrCtrl+R', () => call('workspace.reload')),
        item('Close Dataset', undefined, () => call('workspace.close')),
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    {
      label: '&Edit',
      submenu: [
        command('Undo', 'CmdOrCtrl+Z', 'undo'),
        command('Redo', 'CmdOrCtrl+Shift+Z', 'redo'),
        separator,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
      ],
    },
    {
      label: '&View',
      submenu: [
        ...VIEW_NAMES.map((name, position) => command(name, `CmdOrCtrl+${position + 1}`, name)),
        separator,
        command('Toggle Sidebar', 'CmdOrCtrl+B', 'toggleSidebar'),
        command('Toggle Config Panel', 'CmdOrCtrl+J', 'togglePanel'),
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
        separator,
        { role: 'forceReload', label: 'Reload Window' },
        { role: 'toggleDevTools' },
      ],
    },
    {
      label: '&Help',
      role: 'help',
      submenu: [
        command('Keyboard Shortcuts', 'CmdOrCtrl+/', 'shortcuts'),
        item('About Batchscope', undefined, () => app.showAboutPanel()),
      ],
    },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? [{ role: 'appMenu' }, ...template] : template))
}
