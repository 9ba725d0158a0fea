import { useId, useState, type InputHTMLAttributes } from 'react'
import { splitOf, useWorkspace } from '../store/workspace.js'

/** Applies what was typed, or says why it cannot. */
export type Commit = (text: string) => string | undefined | void

interface Draft {
  shown: string
  problem?: { id: string; role: 'alert'; children: string }
  inputProps: InputHTMLAttributes<HTMLInputElement> & { 'data-applied'?: true }
  revert: () => void
}

/** A box that shows `text`, applies on Enter or when it loses focus, and reverts on Escape. A refused text stays. */
export function useDraft(text: string, onCommit: Commit): Draft {
  const id = useId()
  const [draft, setDraft] = useState<{ over: string; typed: string; problem?: string }>()
  // An undo ends the draft, and so does another split, whose value it was not typed for.
  const over = `${useWorkspace(splitOf)}\n${text}`
  if (draft && draft.over !== over) setDraft(undefined)
  const shown = draft?.typed ?? text
  const revert = (): void => setDraft(undefined)
  const commit = (): void => {
    const problem = shown === text ? undefined : onCommit(shown)
    setDraft(problem ? { over, typed: shown, problem } : undefined)
  }
  return {
    shown,
    revert,
    problem: draft?.problem ? { id, role: 'alert', children: draft.problem } : undefined,
    inputProps: {
      value: shown,
      'data-applied': shown === text || undefined,
      'aria-invalid': draft?.problem !== undefined,
      'aria-describedby': draft?.problem && id,
      onChange: ({ target }) => setDraft({ over, typed: target.value }),
      onBlur: commit,
      onKeyDown: ({ key, nativeEvent }) => {
        if (key === 'Enter' && !nativeEvent.isComposing) commit()
        else if (key === 'Escape') revert()
      },
    },
  }
}
