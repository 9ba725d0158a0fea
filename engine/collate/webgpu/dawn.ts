import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { RingFile } from '../../runtime/ring-file.js'
import type { DeviceOpener } from '../device.js'
import type { Host, HostMessage } from './host.js'
import { HostedCollator } from './hosted-collator.js'

/** A machine with no GPU often has no Vulkan loader either, and Electron keeps one beside its SwiftShader. */
function vulkanLoaderPath(): NodeJS.ProcessEnv {
  const { VK_ICD_FILENAMES, LD_LIBRARY_PATH } = process.env
  const folder = VK_ICD_FILENAMES && path.resolve(path.dirname(VK_ICD_FILENAMES))
  if (!folder || !existsSync(path.join(folder, 'libvulkan.so.1'))) return {}
  return { LD_LIBRARY_PATH: LD_LIBRARY_PATH ? `${LD_LIBRARY_PATH}:${folder}` : folder }
}

/**
 * Dawn gets a process of its own, because it polls on its thread, keeps that thread alive, and takes its process down
 * with a crashing driver. That process inherits the ring as its standard input, so the ring needs no name.
 */
export function startDawnProcess(ring: RingFile, report: (message: HostMessage) => void): Host & { pid?: number } {
  const child = spawn(process.execPath, [fileURLToPath(new URL('./dawn-process.js', import.meta.url))], {
    stdio: [ring.fd, 'ignore', process.env.BATCHSCOPE_DEBUG ? 'inherit' : 'ignore', 'ipc'],
    serialization: 'advanced',
    env: { ...process.env, ...vulkanLoaderPath(), ELECTRON_RUN_AS_NODE: '1' },
    windowsHide: true,
  })
  const gone = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message))
    child.on('exit', (status, signal) => resolve(signal ?? `status ${status}`))
  })
  void gone.then((how) => report({ kind: 'lost', reason: `Dawn's process ended (${how})` }))
  child.on('message', (message) => report(message as HostMessage))
  return {
    pid: child.pid,
    // Sending fails only when the process is ending, which is reported above.
    send: (request) => void child.send(request, () => undefined),
    setBusy(busy) {
      for (const handle of [child, child.channel]) handle?.[busy ? 'ref' : 'unref']()
    },
    async stop() {
      child.ref()
      child.kill('SIGKILL')
      await gone
    },
  }
}

/** Opens a collator on the `webgpu` package. */
export const openDawn: DeviceOpener = async (expectedBytes) => {
  const ring = RingFile.create(expectedBytes)
  return HostedCollator.open(ring, (report) => startDawnProcess(ring, report))
}
