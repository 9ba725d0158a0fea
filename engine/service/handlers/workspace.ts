import { selectSplit } from '../../formats/open.js'
import { FORMATS } from '../../formats/registry.js'
import { runTask } from '../../runtime/task.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import { demoFolder } from '../demo/demo.js'
import { flushStores } from '../stores/json-store.js'
import { isWatchReport } from '../watch/is-report.js'
import { fitsOps } from '../workspace/fit-ops.js'

const COUNT_TASK = new URL('../workspace/class-count-task.js', import.meta.url)

export function workspaceHandlers({ workspace, consent, watched }: ServiceContext): HandlersOf<'workspace' | 'app'> {
  return {
    'workspace.state': () => workspace.state(),
    'workspace.open': (path) => (isWatchReport(path) ? watched.open(path) : workspace.open(path)),
    'workspace.openDemo': (demo) => workspace.open(demoFolder(demo)),
    'workspace.openLast': () => workspace.openLast(),
    'workspace.reload': () => workspace.reload(),
    'workspace.cancelOpening': () => workspace.cancelOpening(),
    'workspace.close': () => workspace.close(),
    'workspace.clearRecent': () => workspace.clearRecent(),
    'workspace.leaveViews': () => workspace.leaveViews(),
    // A client on another machine keeps its own copy of an edit until these two answer.
    'workspace.setConfig': ({ sessionId, edit, config }) =>
      workspace.setConfig(sessionId, edit, config).then(flushStores),
    'workspace.keepEdit': (edit) => workspace.keepEdit(edit).then(flushStores),
    'workspace.resume': (session) => workspace.resume(session),
    'workspace.viewSplit': ({ sessionId, edit, split }) => workspace.viewSplit(sessionId, edit, split),
    'workspace.settleOffer': ({ sessionId }) => workspace.settleOffer(sessionId),
    'workspace.writeConfig': ({ file, overwrite }) => workspace.writeConfig(file, overwrite),
    'workspace.classCounts': (split, { signal }) => {
      const { source } = workspace.current()
      // The user's own code gives a label only by building the whole sample.
      if (source.code || source.format === 'module') return undefined
      const { description } = selectSplit(source, split)
      // A shard's labels lie among its photos, so counting them would download it.
      if (description.catalogs && source.format === 'webdataset') return undefined
      return runTask(COUNT_TASK, description, { signal })
    },
    'workspace.fitOps': ({ field, lists }) => lists.map((ops) => fitsOps(workspace.current(), field, ops)),
    'workspace.reviewModules': () => consent.forgetRefusals(),
    'workspace.answerConsent': ({ question, allowed }) => consent.answer(question, allowed),
    'app.formats': () => [...new Set([...FORMATS.map(({ name }) => name), 'module'])],
  }
}
