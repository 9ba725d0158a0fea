import path from 'node:path'
import { serialiseError, type Handlers } from '../../engine/service/index.js'
import type { desktopCalls } from '../preload/calls.js'
import { pickersOf, type Desktop } from './context.js'

type Adopt = Handlers<typeof desktopCalls>['watch.adopt']

/** Asks whether the user's code may run, and where the config goes. */
export function adoptHandler(desktop: Desktop): Adopt {
  const { service, dialogs } = desktop
  const { call } = service
  return async (request, work) => {
    const plan = await call('watch.planAdoption', request)
    const { file, name, python = 'The first Python with torch', cwd } = plan
    const detail =
      `${python} will run ${file} in ${cwd}, to find "${name}". It will not train.\n\n` +
      `That code can do anything that you can do on ${service.machine ?? 'this computer'}. Run it only if you trust its author.`
    if (!(await dialogs.confirm('Run your script to adopt its loader?', detail, 'Run'))) return undefined
    let adoption: Awaited<ReturnType<Adopt>>
    const defaultName = (service.remote ? path.posix : path).join(cwd, 'loader.json')
    const saving = { title: 'Save the adopted config', defaultName, typeName: 'Configs', staysThere: true }
    await pickersOf(desktop).saveAs(saving, async (out) => {
      const write = (...others: string[]) => call('watch.writeAdoption', { plan, out, replace: [out, ...others] }, work)
      adoption = await write().catch(async (error: unknown) => {
        // The dialog asked about the config, but not about the arrays beside it.
        const { code, details } = serialiseError(error)
        if (code !== 'FILE_EXISTS' || !details.path) throw error
        const replace = await dialogs.confirm('Replace the file that is there?', details.path, 'Replace')
        return replace ? write(details.path) : undefined
      })
    })
    return adoption
  }
}
