import type { Service } from '../../engine/service/index.js'
import type { Dialogs } from './dialogs.js'

/** Gives the file that was written, or undefined if the user cancelled. */
export async function saveConfig(
  { service: { call }, dialogs }: { service: Service; dialogs: Dialogs },
  how: 'save' | 'saveAs',
): Promise<string | undefined> {
  async function write(file: string, overwrite: boolean, warning: string): Promise<string | undefined> {
    if (await call('workspace.writeConfig', { file, overwrite })) return file
    const replace = await dialogs.confirm('Replace the file that is there?', `${file} ${warning}.`, 'Replace')
    return replace ? write(file, true, warning) : undefined
  }
  const { path, hasFile } = await call('workspace.state')
  if (how === 'save' && hasFile && path) return write(path, false, 'has changed since it was opened')
  let saved: string | undefined
  await dialogs.saveAs('Save the config', 'loader.json', 'Batchscope config', async (chosen) => {
    // Only such a name opens as a config, and the dialog has asked about no other.
    const isJson = /\.json$/i.test(chosen)
    saved = await write(isJson ? chosen : `${chosen}.json`, isJson, 'exists already')
  })
  return saved
}
