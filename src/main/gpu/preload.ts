import { ipcRenderer } from 'electron'
import { collateHere, type HostRequest } from '../../../engine/service/gpu/collate-here.js'
import { GPU_CHANNELS } from './channels.js'

ipcRenderer.once(GPU_CHANNELS.open, (_event, ringPath: string) => {
  const answer = collateHere(navigator.gpu, ringPath, (message) => ipcRenderer.send(GPU_CHANNELS.report, message))
  ipcRenderer.on(GPU_CHANNELS.request, (_event, request: HostRequest) => answer(request))
})
