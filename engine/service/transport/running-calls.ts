import { serialiseError } from '../../errors/errors.js'
import type { CallContext, Reply } from '../calls/call.js'

/** The calls that another process has made and may still cancel, by the numbers that it gave them. */
export class RunningCalls {
  private readonly controllers = new Map<unknown, AbortController>()

  constructor(private readonly sendUpdate: (id: number, update: unknown) => void) {}

  async answer(id: number, work: (context: CallContext<unknown>) => Promise<unknown>): Promise<Reply> {
    const controller = new AbortController()
    const { signal } = controller
    const isCurrent = (): boolean => this.controllers.get(id) === controller
    this.controllers.set(id, controller)
    const onProgress = (update: unknown): void => {
      if (isCurrent() && !signal.aborted) this.sendUpdate(id, update)
    }
    try {
      return { result: await work({ signal, onProgress }) }
    } catch (error) {
      return { error: serialiseError(error) }
    } finally {
      if (isCurrent()) this.controllers.delete(id)
    }
  }

  cancel(id: unknown): void {
    this.controllers.get(id)?.abort()
  }

  cancelAll(): void {
    for (const controller of this.controllers.values()) controller.abort()
    this.controllers.clear()
  }
}
