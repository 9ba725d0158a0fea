import { z } from 'zod'
import { takes } from './call.js'
import { position } from './batches.js'
import { exportTarget } from './export.js'
import { reportFormat } from './health.js'
import { machineCalls } from './machine.js'
import { location } from './workspace.js'

/** Each names a file to write or to show, a program to run, or code to trust. The sandboxed page may make none of them. */
export const trustedCalls = {
  ...machineCalls,
  'workspace.answerConsent': takes(z.strictObject({ question: z.string(), allowed: z.boolean() })).returns(),
  /** Saves the config, which then belongs to that file. Gives false, having written nothing, if another text is in the way. */
  'workspace.writeConfig': takes(z.strictObject({ file: location, overwrite: z.boolean() })).returns<boolean>(),
  /** The file that holds a sample. */
  'browse.file': takes(z.strictObject({ split: z.string(), index: z.int().min(0) })).returns<string>(),
  /** Writes the latest report. */
  'health.write': takes(z.strictObject({ format: reportFormat, file: location })).returns(),
  'batches.write': takes(z.strictObject({ position, file: location })).returns(),
  'tune.writeTrace': takes(location).returns(),
  /** Without a path, a Python is looked for. */
  'tune.setPython': takes(location.optional()).returns(),
  /** Gives the names of the files that are in the way, and then has written nothing. */
  'export.write': takes(z.strictObject({ target: exportTarget, folder: location, overwrite: z.boolean() })).returns<
    string[]
  >(),
}
