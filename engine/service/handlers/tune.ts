import { z } from 'zod'
import { messageOf } from '../../errors/errors.js'
import { historyFormat } from '../../tune/history.js'
import { usableCores } from '../../tune/measure/system.js'
import { defaultMemoryBudget } from '../../tune/memory.js'
import { findPython } from '../../tune/pytorch/find-python.js'
import { tuneGoalSchema, type tuneCalls } from '../calls/tune.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../../../src/main/ipc.js'
import { TuneJobs } from '../tune/jobs.js'

const preferencesSchema = z.object({ goal: tuneGoalSchema.optional(), python: z.string().optional() })

export function tuneHandlers(app: AppContext): Handlers<typeof tuneCalls> {
  const preferences = app.openStore<z.output<typeof preferencesSchema>>('tune.json', {
    title: 'Your Tune settings',
    version: 1,
    schema: preferencesSchema,
    initial: {},
  })
  const history = app.openStore('runs.json', { ...historyFormat, title: 'Your runs' })
  const jobs = new TuneJobs(app, history)
  app.onQuit(() => jobs.stop())

  return {
    async 'tune.load'() {
      const memoryGiB = Math.max(0.1, Math.floor((10 * defaultMemoryBudget()) / 2 ** 30) / 10)
      const { goal = { flatOut: true, stepMs: 100, memoryGiB, ranks: 1, budgetSeconds: 60 } } = await preferences.read()
      return { goal, cores: usableCores() }
    },
    async 'tune.setGoal'(goal) {
      jobs.setGoal(goal)
      await preferences.update((saved) => ({ ...saved, goal }))
    },
    'tune.live': (goal, context) => jobs.runLive(goal, context),
    'tune.saveTrace': () => jobs.saveTrace(),
    'tune.search': ({ goal, request }, context) =>
      jobs.search(request, goal, async () => (await preferences.read()).python, context),
    async 'tune.python'(action, { signal }) {
      if (action === 'detect') await preferences.update((saved) => ({ ...saved, python: undefined }))
      if (action === 'choose') {
        const file = await app.dialogs.chooseExisting({
          title: 'Choose a Python with torch',
          // A virtual environment's Python is a link, and its target lacks the environment's packages.
          properties: ['openFile', 'showHiddenFiles', 'noResolveAliases'],
        })
        if (file) await preferences.update((saved) => ({ ...saved, python: file }))
      }
      const { python } = await preferences.read()
      const chosen = python !== undefined
      return findPython(python, signal).then(
        (executable) => ({ chosen, executable }),
        (error: unknown) => ({ chosen, problem: messageOf(error) }),
      )
    },
    'tune.runs': () => history.read(),
    async 'tune.deleteRun'(id) {
      await history.update((runs) => runs.filter((run) => run.id !== id))
      return history.read()
    },
  }
}
