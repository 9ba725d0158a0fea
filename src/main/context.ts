import type { Connection } from './connection.js'
import type { Dialogs, Pickers } from './dialogs.js'
import type { PageQuestions } from './page-questions.js'
import { RemotePickers } from './remote-pickers.js'
import type { MainWindow } from './window.js'

export interface Desktop {
  service: Connection
  window: MainWindow
  dialogs: Dialogs
  questions: PageQuestions
}

export function pickersOf({ service: { remote }, questions, dialogs }: Desktop): Pickers {
  return remote ? new RemotePickers(remote, questions, dialogs) : dialogs
}
