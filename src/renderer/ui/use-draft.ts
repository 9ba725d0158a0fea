import { useId, useState, type InputHTMLAttributes } from 'react'

/** Applies what was typed, or says why it cannot. */
export type Commit = (text: string) => string | undefined | void

interface Draft {
  shown: string
  problem?: { id: string; role: 'alert'; children: string }
  inputProps: InputHTMLAttributes<HTMLInputElement>
  revert: () => void
}

/** A box that shows `text`, applies on Enter or when it loses focus, and reverts on Escape. A refused text stays. */
export function useDraft(text: string, onCommit: Commit): Draft {
  const id = useId()
  const [draft, setDraft] = useState<{ over: string; typed: string; problem?: string }>()
  // An undo changes `text`, and that ends the draft.
  if (draft && draft.over !== text) setDraft(undefined)
  const shown = draft?.typed ?? text
  const revert = (): void => setDraft(undefined)
  const commit = (): void => {
    const problem = shown === text ? undefined : onCommit(shown)
    setDraft(problem ? { over: text, typed: shown, problem } : undefined)
  }
  return {
    shown,
    revert,
    problem: draft?.problem ? { id, role: 'alert', children: draft.problem } : undefined,
    inputProps: {
      value: shown,
      'aria-invalid': draft?.problem !== undefined,
      'aria-describedby': draft?.problem && id,
      onChange: ({ target }) => setDraft({ over: text, typed: target.value }),
      onBlur: commit,
      onKeyDown: ({ key, nativeEvent }) => {
        if (key === 'Enter' && !nativeEvent.isComposing) commit()
        else if (key === 'Escape') revert()
      },
    },
  }
}
