import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Reply } from '../../engine/service/calls/call.js'
import { CHANNELS, type AppEvent, type Bridge } from './messages.js'

const bridge: Bridge = {
  call: (id, name, input) => ipcRenderer.invoke(CHANNELS.call, { id, name, input }) as Promise<Reply>,
  cancel: (id) => ipcRenderer.send(CHANNELS.cancel, id),
  listen: (listener) => void ipcRenderer.on(CHANNELS.event, (_sender, event: AppEvent) => listener(event)),
  pathOf: (file) => webUtils.getPathForFile(file),
}

contextBridge.exposeInMainWorld('batchscope', bridge)
