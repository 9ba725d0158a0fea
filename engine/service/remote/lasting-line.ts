import { abortedError, type BatchscopeError } from '../../errors/errors.js'
import type { Reply } from '../calls/call.js'
import type { Line } from '../calls/remote.js'
import { viewCalls } from '../contract.js'
import type { ServiceChild } from '../transport/child.js'

interface OpenCall {
  name: string
  input: unknown
  repeats: boolean
  settle: (reply: Reply) => void
}

/** A write may have happened already, and a measurement that began again would pass for one. */
function mayRepeat(name: string): boolean {
  return Object.hasOwn(viewCalls, name) && name !== 'tune.live' && name !== 'tune.search'
}

/** A line that outlasts the connections under it. Calls that may be repeated wait for the next, and keep their order. */
export class LastingLine implements Line {
  private readonly open = new Map<number, OpenCall>()

  /** `via` is the connection, or why there is none. */
  constructor(private via: ServiceChild | BatchscopeError) {}

  switchTo(via: ServiceChild | BatchscopeError): void {
    this.via = via
    for (const [id, call] of this.open) this.send(id, call)
  }

  call(id: number, name: string, input: unknown): Promise<Reply> {
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => void (this.open.delete(id) && resolve(reply))
      const call = { name, input, repeats: mayRepeat(name), settle }
      this.open.set(id, call)
      this.send(id, call)
    })
  }

  cancel(id: number): void {
    const call = this.open.get(id)
    if (!call) return
    call.repeats = false
    if (this.via instanceof Error) call.settle({ error: abortedError().toJSON() })
    else this.via.cancel(id)
  }

  failAll(error: BatchscopeError): void {
    for (const { settle } of this.open.values()) settle({ error: error.toJSON() })
  }

  private send(id: number, call: OpenCall): void {
    const { via } = this
    if (via instanceof Error) return call.repeats ? undefined : call.settle({ error: via.toJSON() })
    void via.call(id, call.name, call.input).then((reply) => (via.hasEnded && call.repeats) || call.settle(reply))
  }
}
