import { openSync } from 'node:fs'
import { ipcRenderer } from 'electron'
import type { HostMessage, HostRequest } from '../../../engine/collate/webgpu/host.js'
import { serve } from '../../../engine/collate/webgpu/serve.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { GPU_CHANNELS } from './channels.js'

function report(message: HostMessage): void {
  ipcRenderer.send(GPU_CHANNELS.report, message)
}

ipcRenderer.once(GPU_CHANNELS.open, (_event, ringPath: string) => {
  try {
    const noAdapterFix = 'Switch to the CPU, or update the graphics driver and restart the app.'
    const answer = serve({ gpu: navigator.gpu, ringFd: openSync(ringPath, 'r+'), noAdapterFix, report })
    ipcRenderer.on(GPU_CHANNELS.request, (_event, request: HostRequest) => answer(request))
  } catch (error) {
    report({ kind: 'lost', reason: `the hidden window cannot open the ring file (${messageOf(error)})` })
  }
})
