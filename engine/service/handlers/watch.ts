import { existsSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { adopt, withNewPython } from '../../adopt/adopt.js'
import { targetAt } from '../../adopt/target.js'
import { sameJson } from '../../config/same-json.js'
import { findPython } from '../../hosted/find-python.js'
import type { CallContext } from '../calls/call.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import { titleOf } from '../watch/watched-runs.js'

/** A watch rewrites its report once a second, from another process and perhaps on a network drive. */
const POLL_MS = 500

async function follow<Value>(
  read: () => Promise<Value>,
  isSame: (last: Value, next: Value) => boolean,
  { signal, onProgress }: CallContext<Value>,
): Promise<void> {
  for (
    let last: Value | undefined;
    !signal.aborted;
    await delay(POLL_MS, undefined, { signal }).catch(() => undefined)
  ) {
    const next = await read()
    if (last === undefined || !isSame(last, next)) onProgress(next)
    last = next
  }
}

export function watchHandlers({ watched }: ServiceContext): HandlersOf<'watch'> {
  return {
    'watch.follow': (_input, context) => follow(() => watched.index(), sameJson, context),
    'watch.show': (id, context) =>
      follow(
        () => watched.read(id),
        (last, next) => last.report === next.report && last.state === next.state,
        context,
      ),
    'watch.runs': async () =>
      (await watched.list()).map(({ id, report }) => ({ id, title: titleOf(report), startedAt: report.startedAt })),

    async 'watch.planAdoption'({ run, target }) {
      const { python, cwd } = (await watched.read(run)).report
      const { file, name } = await targetAt(target, cwd)
      // The report may be from another machine.
      const usable = python !== null && existsSync(python)
      return { file, name, python: usable ? python : undefined, cwd: existsSync(cwd) ? cwd : path.dirname(file) }
    },

    async 'watch.writeAdoption'({ plan: { file, name, python, cwd }, out, replace }, work) {
      const withPython = withNewPython(await findPython(python, work.signal), cwd)
      const overwrite = (files: string[]): Promise<boolean> =>
        Promise.resolve(files.every((each) => replace.includes(each)))
      return adopt({ file, name }, withPython, { ...work, out, overwrite })
    },
  }
}
