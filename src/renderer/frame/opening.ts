import { call } from '../ipc.js'
import { toggle } from '../store/layout.js'
import { showError } from '../store/toasts.js'

export const openPath = (path: string): void => void call('workspace.open', path).catch(showError)
export const chooseFolder = (): void => void call('workspace.choose', 'folder').catch(showError)
export const chooseFile = (): void => void call('workspace.choose', 'file').catch(showError)
export const chooseUrl = (): void => toggle('urlOpen')
export const openDemo = (): void => void call('workspace.openDemo', 'scenes').catch(showError)
export const openDetectionDemo = (): void => void call('workspace.openDemo', 'detection').catch(showError)
export const reloadDataset = (): void => void call('workspace.reload').catch(showError)
export const cancelOpening = (): void => void call('workspace.cancelOpening').catch(showError)

export function splitPath(path: string): { folder: string; name: string } {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'))
  return { folder: path.slice(0, Math.max(cut, 0)), name: path.slice(cut + 1) }
}
