import { useWorkspace } from './workspace.js'

/** Whether the open dataset is a URL. */
export function useOnServer(): boolean {
  return useWorkspace(({ config }) => /^\w{2,}:\/\//.test(config?.dataset.path ?? ''))
}
