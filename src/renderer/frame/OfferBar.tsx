import type { ReactNode } from 'react'
import { plural } from '../../../engine/errors/wording.js'
import type { Offer, WorkspaceState } from '../../../engine/service/calls/workspace.js'
import { answerOffer, useWorkspace } from '../store/workspace.js'
import { Button, Callout } from '../ui/index.js'
import { splitPath } from './opening.js'

function wordsFor(
  { kind, from, config }: Offer,
  { config: own, hasFile }: WorkspaceState,
): { question: string; take: string; leave: string } {
  if (kind === 'changed') {
    const question = `${splitPath(from).name} has changed on disk. Load it in place of the config here? Undo brings this one back.`
    return { question, take: 'Load the file', leave: 'Keep my edits' }
  }
  const excluded = new Set(own?.dataset.exclude)
  const { length } = config.dataset.exclude.filter((key) => !excluded.has(key))
  const what = length > 0 ? `its config and ${plural(length, 'exclusion')}` : 'its config'
  return {
    question: `You have worked on this at ${from}. Bring ${what} here?`,
    take: 'Carry it over',
    leave: hasFile ? 'Keep this one' : 'Start fresh',
  }
}

/** Asks about another config without stopping the work. The one in force stays until the user answers. */
export function OfferBar(): ReactNode {
  const offer = useWorkspace((state) => state.offer)
  if (!offer) return null
  const { question, take, leave } = wordsFor(offer, useWorkspace.getState())
  const actions = (
    <>
      <Button size="small" onPress={() => answerOffer(true)}>
        {take}
      </Button>
      <Button size="small" onPress={() => answerOffer(false)}>
        {leave}
      </Button>
    </>
  )
  return (
    <div className="offer-bar" role="alert" aria-label="Another config">
      <Callout tone={offer.kind === 'changed' ? 'warning' : 'info'} actions={actions}>
        {question}
      </Callout>
    </div>
  )
}
