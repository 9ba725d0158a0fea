import type { WorkspaceState } from './calls/workspace.js'

export interface Notice {
  tone: 'info' | 'success' | 'warning' | 'danger'
  /** The first line is shown as the title. */
  message: string
}

/** Everything that the service says unasked. */
export type ServiceEvent =
  | { kind: 'workspace'; state: WorkspaceState }
  | { kind: 'notice'; notice: Notice }
  /** Work waits until `workspace.answerConsent` says whether these modules may run. */
  | { kind: 'consent'; question: string; paths: string[] }
