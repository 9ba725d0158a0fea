import { z } from 'zod'
import { position } from '../../engine/service/calls/batches.js'
import { takes, type OutputOf, type UpdateOf } from '../../engine/service/calls/call.js'
import { exportTarget } from '../../engine/service/calls/export.js'
import { reportFormat } from '../../engine/service/calls/health.js'
import type { PythonStatus } from '../../engine/service/calls/tune.js'
import { adoptionRequest, type adoptCalls } from '../../engine/service/calls/watch.js'
import type { WorkspaceState } from '../../engine/service/calls/workspace.js'
import type { viewCalls } from '../../engine/service/contract.js'
import type { Notice } from '../../engine/service/events.js'

/** What the user chose in a dialog, or undefined if they cancelled it. */
type Chosen = string | undefined
type Adopting = (typeof adoptCalls)['watch.writeAdoption']

/**
 * The calls that the main process answers itself, because they need a dialog, the clipboard or the window.
 * The page never names a file to write or a program to run: those are chosen only in a native dialog.
 */
export const desktopCalls = {
  /** Called once by each page, which also collects the notices that arose before it loaded. */
  'app.connect': takes(z.undefined()).returns<{ state: WorkspaceState; notices: Notice[] }>(),
  'app.chooseFile': takes(z.enum(['module', 'tokenizer'])).returns<Chosen>(),
  'app.copyText': takes(z.string()).returns(),
  'app.editText': takes(z.enum(['undo', 'redo'])).returns(),
  'workspace.choose': takes(z.enum(['folder', 'file'])).returns(),
  /** To the config's own file, or to one that the user chooses. */
  'workspace.save': takes(z.enum(['save', 'saveAs'])).returns<Chosen>(),
  'browse.reveal': takes(z.strictObject({ split: z.string(), index: z.int().min(0) })).returns(),
  'health.save': takes(reportFormat).returns<Chosen>(),
  'batches.save': takes(position).returns<Chosen>(),
  'tune.saveTrace': takes(z.undefined()).returns<Chosen>(),
  'tune.python': takes(z.enum(['show', 'choose', 'detect'])).returns<PythonStatus>(),
  /** Undefined if the user cancelled one of its dialogs. */
  'watch.adopt': takes(adoptionRequest).returns<OutputOf<Adopting> | undefined, UpdateOf<Adopting>>(),
  'export.save': takes(exportTarget).returns<Chosen>(),
}

/** Everything that the page may ask. */
export type PageCalls = typeof viewCalls & typeof desktopCalls
