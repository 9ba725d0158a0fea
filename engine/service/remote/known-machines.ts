import path from 'node:path'
import { z } from 'zod'
import { unsentEdit, type UnsentEdit } from '../calls/machine.js'
import type { Notice } from '../events.js'
import { JsonStore } from '../stores/json-store.js'

const machineSchema = z.object({
  name: z.string(),
  engine: z.string().optional(),
  /** The window was on it last, and starts there. */
  inUse: z.boolean().optional(),
  unsent: z.array(unsentEdit),
})
type KnownMachine = z.output<typeof machineSchema>

/** All that this computer keeps about others. Their recent paths, runs and allowed code stay with them. */
export class KnownMachines {
  private readonly store: JsonStore<KnownMachine[]>

  constructor(dataFolder: string, notify: (notice: Notice) => void) {
    const format = { title: 'Your machines', version: 1, schema: z.array(machineSchema), initial: [] }
    this.store = new JsonStore(path.join(dataFolder, 'machines.json'), format, notify)
  }

  /** The one that was used last comes first. */
  list(): Promise<KnownMachine[]> {
    return this.store.read()
  }

  async find(name: string): Promise<KnownMachine | undefined> {
    return (await this.list()).find((machine) => machine.name === name)
  }

  remember(name: string, engine: string | undefined): Promise<void> {
    return this.change(name, (machine) => ({ ...machine, engine }))
  }

  async inUse(): Promise<string | undefined> {
    return (await this.list()).find(({ inUse }) => inUse)?.name
  }

  /** Without a name, the window is on this computer. */
  async use(name?: string): Promise<void> {
    if ((await this.inUse()) === name) return
    await this.store.update((machines) => machines.map((machine) => ({ ...machine, inUse: machine.name === name })))
  }

  /** Without an edit, forgets the one for that path. */
  setUnsent(name: string, location: string, edit?: UnsentEdit): Promise<void> {
    return this.change(name, (machine) => ({
      ...machine,
      unsent: [...machine.unsent.filter((other) => other.path !== location), ...(edit ? [edit] : [])],
    }))
  }

  private change(name: string, change: (machine: KnownMachine) => KnownMachine): Promise<void> {
    return this.store.update((machines) => [
      change(machines.find((machine) => machine.name === name) ?? { name, unsent: [] }),
      ...machines.filter((machine) => machine.name !== name),
    ])
  }
}
