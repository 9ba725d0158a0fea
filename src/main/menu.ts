import { app as electronApp, Menu, type MenuItemConstructorOptions } from 'electron'
import { VIEW_NAMES, type Command } from '../preload/messages.js'
import type { AppContext } from '../../engine/service/context.js'
import { chooseDataset } from '../../engine/service/handlers/workspace.js'

const separator: MenuItemConstructorOptions = { type: 'separator' }
const isMac = process.platform === 'darwin'

export function installMenu(app: AppContext, recent: string[], clearRecent: () => void): void {
  const { workspace, window } = app
  const item = (label: string, accelerator: string | undefined, act: () => unknown): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => void act(),
  })
  const command = (label: string, accelerator: string, name: Command): MenuItemConstructorOptions =>
    item(label, accelerator, () => window.send({ kind: 'command', command: name }))
  // A single ampersand would mark an access key.
  const recentItems = recent.map((path) => item(path.replaceAll('&', '&&'), undefined, () => workspace.open(path)))
  const template: MenuItemConstructorOptions[] = [
    {
      label: '&File',
      submenu: [
        item('Open Folder…', 'CmdOrCtrl+O', () => chooseDataset(app, 'folder')),
        item('Open File or Config…', 'CmdOrCtrl+Shift+O', () => chooseDataset(app, 'file')),
        {
          label: 'Open Recent',
          enabled: recent.length > 0,
          submenu: [...recentItems, separator, item('Clear List', undefined, clearRecent)],
        },
        item('Open Demo Dataset', undefined, () => workspace.openDemo()),
        separator,
        item('Reload Dataset', 'CmdOrCtrl+R', () => workspace.reload()),
        item('Close Dataset', undefined, () => workspace.close()),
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
        item('About Batchscope', undefined, () => electronApp.showAboutPanel()),
      ],
    },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(isMac ? [{ role: 'appMenu' }, ...template] : template))
}
