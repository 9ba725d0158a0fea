import { parseAddress, serialiseError, type Asker, type RemoteService } from '../../engine/service/index.js'
import type { ConnectQuestion } from '../preload/questions.js'
import type { Desktop } from './context.js'

/** Puts ssh's own questions to the user. A host key is accepted only in a native dialog, whose default is no. */
function askerFor({ dialogs, questions }: Desktop, machine: string): Asker {
  return async ({ kind, text, again }, signal) => {
    if (kind === 'confirm') {
      const detail = text.replace(/ ?\(yes\/no.*\)/, '')
      const question = text.includes('fingerprint') ? `Trust this host key for ${machine}?` : `Go on to ${machine}?`
      return (await dialogs.confirm(question, detail, 'Connect')) ? 'yes' : undefined
    }
    if (kind === 'notice')
      return (await questions.ask({ kind: 'wait', title: `Log in to ${machine}`, text }, signal))?.text
    return (await questions.ask({ kind: 'secret', machine, prompt: text, again }, signal))?.text
  }
}

/** An empty `engine` forgets the one that was remembered. */
async function connectTo(desktop: Desktop, { address: text, engine }: ConnectQuestion, python?: string): Promise<void> {
  const { service, questions, window } = desktop
  const address = parseAddress(text)
  const { machine, path } = address
  const chosen = (engine ?? (await service.known.find(machine))?.engine)?.trim() || undefined
  const waiting = new AbortController()
  const cancelled = new AbortController()
  void questions
    .ask({ kind: 'wait', title: `Connecting to ${machine}`, text: 'Starting the engine through ssh' }, waiting.signal)
    .then(() => waiting.signal.aborted || cancelled.abort())
  const login = { address, engine: chosen, ask: askerFor(desktop, machine) }
  const remote = await service.logIn(login, cancelled.signal).finally(() => waiting.abort())
  questions.cancelAll()
  await service.switchTo(remote)
  window.report(openThere(remote, path, python))
}

async function openThere({ call }: RemoteService, path?: string, python?: string): Promise<void> {
  if (python) await call('tune.setPython', python)
  if (path) return call('workspace.open', await call('machine.locate', path))
  if ((await call('workspace.state')).recent.length > 0) await call('workspace.openLast')
}

/** File > Connect. With an address it asks nothing, unless that fails. */
export async function connect(desktop: Desktop, address?: string, python?: string): Promise<void> {
  const { service, questions } = desktop
  if (questions.latest) return
  const known = (await service.known.list()).map(({ name, engine }) => ({ name, engine }))
  let form: ConnectQuestion = { kind: 'connect', address: address ?? known.at(0)?.name ?? '', known }
  for (let asks = address === undefined; ; asks = true) {
    if (asks) {
      const answer = await questions.ask(form)
      if (!answer) return
      form = { ...form, address: answer.text, engine: answer.engine }
    }
    try {
      return await connectTo(desktop, form, python)
    } catch (error) {
      const { code, message } = serialiseError(error)
      form = { ...form, problem: code === 'ABORTED' ? undefined : message }
    }
  }
}

/** For an app that has nothing open yet. If the user gives up, it opens what this computer had open last. */
export async function startOn(desktop: Desktop, address: string, python?: string): Promise<void> {
  const { service } = desktop
  await connect(desktop, address, python)
  if (!service.remote) await Promise.all([service.known.use(), service.call('workspace.openLast')])
}

export async function disconnect({ service, questions, window }: Desktop, path?: string): Promise<void> {
  questions.cancelAll()
  await service.switchTo()
  window.report(path === undefined ? service.call('workspace.openLast') : service.call('workspace.open', path))
}

/** For a file of this computer, such as one that was dropped on the window. */
export async function openHere(desktop: Desktop, path: string): Promise<void> {
  const { service, dialogs } = desktop
  if (!service.machine) return service.call('workspace.open', path)
  const detail = `${path} is on this computer. Your edits on ${service.machine} are kept.`
  if (await dialogs.confirm(`Disconnect from ${service.machine}?`, detail, 'Disconnect'))
    await disconnect(desktop, path)
}
