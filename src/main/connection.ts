import { app } from 'electron'
import { openService, spawnService, type Service, type ServiceOptions } from '../../engine/service/index.js'
import { openHiddenWindow } from './gpu/window.js'

/** The service, in this process unless BATCHSCOPE_SERVICE is "child". Only this process can reach the GPU window. */
export async function connectToService(onEvent: ServiceOptions['onEvent']): Promise<Service> {
  const options = { dataFolder: app.getPath('userData'), onEvent }
  if (process.env.BATCHSCOPE_SERVICE === 'child') return spawnService(options)
  return openService({ ...options, openDevice: openHiddenWindow })
}
