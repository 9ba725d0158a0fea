import { z } from 'zod'
import { position } from '../../engine/service/calls/batches.js'
import { takes, type OutputOf, type UpdateOf } from '../../engine/service/calls/call.js'
import { exportTarget } from '../../engine/service/calls/export.js'
import { reportFormat } from '../../engine/service/calls/health.js'
import type { Listing } from '../../engine/service/calls/machine.js'
import type { PythonStatus } from '../../engine/service/calls/tune.js'
import { adoptionRequest, type adoptCalls } from '../../engine/service/calls/watch.js'
import { location, type WorkspaceState } from '../../engine/service/calls/workspace.js'
import type { viewCalls } from '../../engine/service/contract.js'
import type { Notice } from '../../engine/service/events.js'
import { answerSchema } from './questions.js'

/** What the user chose in a dialog, or undefined if they cancelled it. */
type Chosen = string | undefined
type Adopting = (typeof adoptCalls)['watch.writeAdoption']

/**
 * The calls that the main process answers itself, because they need a dialog, the clipboard or the window.
 * The page never names a file to write or a program to run on this computer: those are chosen only in a native dialog.
 */
export const desktopCalls = {
  /** Called once by each page, which also collects the notices that arose before it loaded. */
  'app.connect': takes(z.undefined()).returns<{ state: WorkspaceState; notices: Notice[] }>(),
  /** Without an answer, the question is cancelled. */
  'app.answer': takes(z.strictObject({ id: z.int(), answer: answerSchema.optional() })).returns(),
  'app.chooseFile': takes(z.enum(['module', 'tokenizer'])).returns<Chosen>(),
  'app.copyText': takes(z.string()).returns(),
  'workspace.choose': takes(z.enum(['folder', 'file'])).returns(),
  /** To the config's own file, or to one that the user chooses. */
  'workspace.save': takes(z.enum(['save', 'saveAs'])).returns<Chosen>(),
  /** Opens a path of this computer, leaving the other machine if the user agrees. */
  'workspace.openHere': takes(location).returns(),
  'remote.connect': takes(z.undefined()).returns(),
  'remote.disconnect': takes(z.undefined()).returns(),
  'remote.retry': takes(z.undefined()).returns(),
  'remote.list': takes(location).returns<Listing>(),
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
