import { z } from 'zod'
import { messageOf } from '../../errors/errors.js'
import { impliedWorkers } from '../../tune/implied-workers.js'
import { firstStep } from '../../tune/own/watched.js'
import { historyFormat, withRecords, type RunRecord } from '../tune/history.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { defaultMemoryBudget } from '../../tune/memory.js'
import { findPython } from '../../hosted/find-python.js'
import { tuneGoalSchema } from '../calls/tune.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import { TuneJobs } from '../tune/jobs.js'
import { watchRecords } from '../watch/record.js'

const preferencesSchema = z.object({ goal: tuneGoalSchema.optional(), python: z.string().optional() })

export function tuneHandlers(service: ServiceContext): HandlersOf<'tune'> {
  const preferences = service.openStore<z.output<typeof preferencesSchema>>('tune.json', {
    title: 'Your Tune settings',
    version: 1,
    schema: preferencesSchema,
    initial: {},
    ofMachine: true,
  })
  const history = service.openStore('runs.json', { ...historyFormat, title: 'Your runs', ofMachine: true })
  const jobs = new TuneJobs(service, history)
  const deleted = new Map<string, RunRecord>()
  service.onClose(() => jobs.stop())
  const chosenPython = async (): Promise<string | undefined> => (await preferences.read()).python
  service.workspace.code.chosenPython = chosenPython

  return {
    async 'tune.load'() {
      const memoryGiB = Math.max(0.1, Math.floor((10 * defaultMemoryBudget()) / 2 ** 30) / 10)
      const usualGoal = { flatOut: true, stepMs: 100, memoryGiB, ranks: 1, budgetSeconds: 60 }
      const { goal = usualGoal } = await preferences.read()
      return { goal, usualGoal, cores: usableCores() }
    },
    'tune.defaultWorkers': () => impliedWorkers(service.workspace.current()),
    async 'tune.setGoal'(goal) {
      jobs.setGoal(goal)
      await preferences.update((saved) => ({ ...saved, goal }))
    },
    'tune.live': (goal, context) => jobs.runLive(goal, context),
    'tune.writeTrace': (file) => jobs.writeTrace(file),
    'tune.search': ({ goal, request }, context) => jobs.search(request, goal, chosenPython, context),
    async 'tune.setPython'(python) {
      await preferences.update((saved) => ({ ...saved, python }))
      service.workspace.code.pythonChanged()
    },
    async 'tune.watchedStep'() {
      const { code } = service.workspace.current().source
      return (code && (await firstStep(await service.watched.list(), code))) ?? null
    },
    async 'tune.findPython'(_input, { signal }) {
      const { python } = await preferences.read()
      const chosen = python !== undefined
      return findPython(python, signal).then(
        (executable) => ({ chosen, executable }),
        (error: unknown) => ({ chosen, problem: messageOf(error) }),
      )
    },
    'tune.runs': async () => withRecords(await history.read(), ...(await service.watched.list()).flatMap(watchRecords)),
    async 'tune.deleteRun'(id) {
      const record = (await history.read()).find((run) => run.id === id)
      if (record) deleted.set(id, record)
      await history.update((runs) => runs.filter((run) => run.id !== id))
      await service.watched.delete(id)
    },
    async 'tune.restoreRun'(id) {
      const record = deleted.get(id)
      if (record && deleted.delete(id)) await history.update((runs) => withRecords(runs, record))
      await service.watched.restore(id)
    },
  }
}
