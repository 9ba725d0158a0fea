import path from 'node:path'
import { serialiseError, type Handlers, type Service } from '../../engine/service/index.js'
import type { desktopCalls } from '../preload/calls.js'
import type { Dialogs } from './dialogs.js'

type Adopt = Handlers<typeof desktopCalls>['watch.adopt']

/** Asks whether the user's code may run, and where the config goes. */
export function adoptHandler({ call }: Service, dialogs: Dialogs): Adopt {
  return async (request, work) => {
    const plan = await call('watch.planAdoption', request)
    const { file, name, python = 'The first Python with torch', cwd } = plan
    const detail =
      `${python} will run ${file} in ${cwd}, to find "${name}". It will not train.\n\n` +
      'That code can do anything that you can do on this computer. Run it only if you trust its author.'
    if (!(await dialogs.confirm('Run your script to adopt its loader?', detail, 'Run'))) return undefined
    let adoption: Awaited<ReturnType<Adopt>>
    await dialogs.saveAs('Save the adopted config', path.join(cwd, 'loader.json'), 'Configs', async (out) => {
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
