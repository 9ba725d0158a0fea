import { FORMATS } from '../../formats/registry.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'

export function workspaceHandlers({ workspace, consent }: ServiceContext): HandlersOf<'workspace' | 'app'> {
  return {
    'workspace.state': () => workspace.state(),
    'workspace.open': (path) => workspace.open(path),
    'workspace.openDemo': () => workspace.openDemo(),
    'workspace.reload': () => workspace.reload(),
    'workspace.cancelOpening': () => workspace.cancelOpening(),
    'workspace.close': () => workspace.close(),
    'workspace.clearRecent': () => workspace.clearRecent(),
    'workspace.leaveViews': () => workspace.leaveViews(),
    'workspace.setConfig': ({ sessionId, edit, config }) => workspace.setConfig(sessionId, edit, config),
    'workspace.viewSplit': ({ sessionId, edit, split }) => workspace.viewSplit(sessionId, edit, split),
    'workspace.reviewModules': () => consent.forgetRefusals(),
    'workspace.answerConsent': ({ question, allowed }) => consent.answer(question, allowed),
    'app.formats': () => [...new Set([...FORMATS.map(({ name }) => name), 'module'])],
  }
}
