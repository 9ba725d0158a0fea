import type { WorkspaceState } from './calls/workspace.js'

export interface Notice {
  tone: 'info' | 'success' | 'warning' | 'danger'
  /** The first line is shown as the title. */
  message: string
  /** Names a trouble that lasts. Its notice stays on show until one with the same topic says that it is over. */
  topic?: string
}

/** Everything that the service says unasked. */
export type ServiceEvent =
  | { kind: 'workspace'; state: WorkspaceState }
  | { kind: 'notice'; notice: Notice }
  /** Work waits until `workspace.answerConsent` says whether these modules may run. */
  | { kind: 'consent'; question: string; paths: string[] }
