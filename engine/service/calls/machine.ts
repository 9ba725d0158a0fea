import { z } from 'zod'
import { configSchema } from '../../config/schema.js'
import { takes } from './call.js'
import { location } from './workspace.js'

export const MOST_LISTED = 500

/** An edit that its machine has not confirmed. `base` is the config that it started as. */
export const unsentEdit = z.strictObject({ path: location, config: configSchema, base: z.unknown().optional() })
export type UnsentEdit = z.output<typeof unsentEdit>

/** With `config` where the dataset had not opened, since such a config may not have been saved. */
const resumption = z.strictObject({
  path: location,
  sessionId: z.int(),
  lastEdit: z.int(),
  config: configSchema.optional(),
})
export type Resumption = z.output<typeof resumption>

/** What a picker shows for a path that is being typed. */
export interface Listing {
  /** The typed path, made absolute. */
  path: string
  found?: 'file' | 'folder'
  /** The path if it is a folder that was typed with a final slash, or else the one that it lies in. */
  folder: string
  /** Those that begin with the rest of the path, folders first. */
  entries: { name: string; isFolder: boolean }[]
  /** How many more there are. */
  omitted: number
}

/** What a client on another machine needs, having neither this one's files nor a link that lasts. */
export const machineCalls = {
  'workspace.keepEdit': takes(unsentEdit).returns(),
  'workspace.resume': takes(resumption).returns(),
  'machine.ping': takes(z.undefined()).returns(),
  /** The absolute path that an address's path stands for. */
  'machine.locate': takes(location).returns<string>(),
  'machine.list': takes(location).returns<Listing>(),
  /** A path in a temporary folder, to write a file at and then take it. */
  'machine.draft': takes(z.undefined()).returns<string>(),
  'machine.takeDraft': takes(location).returns<Uint8Array>(),
  /** Runs `batchscope inspect` with these arguments. */
  'machine.inspect': takes(z.array(z.string())).returns<{ status: number; stdout: string; stderr: string }>(),
}
