import { pickersOf, type Desktop } from './context.js'

/** Gives the file that was written, or undefined if the user cancelled. */
export async function saveConfig(desktop: Desktop, how: 'save' | 'saveAs'): Promise<string | undefined> {
  const { service, dialogs } = desktop
  const { call } = service
  async function write(file: string, overwrite: boolean, warning: string): Promise<string | undefined> {
    if (await call('workspace.writeConfig', { file, overwrite })) return file
    const replace = await dialogs.confirm('Replace the file that is there?', `${file} ${warning}.`, 'Replace')
    return replace ? write(file, true, warning) : undefined
  }
  const { path, hasFile } = await call('workspace.state')
  if (how === 'save' && hasFile && path) return write(path, false, 'has changed since it was opened')
  let saved: string | undefined
  const saving = {
    title: 'Save the config',
    defaultName: 'loader.json',
    typeName: 'Batchscope config',
    staysThere: true,
  }
  await pickersOf(desktop).saveAs(saving, async (chosen) => {
    // Only such a name opens as a config, and the dialog has asked about no other.
    const isJson = /\.json$/i.test(chosen)
    saved = await write(isJson ? chosen : `${chosen}.json`, isJson, 'exists already')
  })
  return saved
}
