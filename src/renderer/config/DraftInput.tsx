import { useState, type ReactNode } from 'react'

interface DraftInputProps {
  label: string
  text: string
  placeholder?: string
  /** The id of the message that says why the draft was refused. */
  problemId?: string
  /** Returning false keeps the draft, so that it can be corrected. */
  onCommit: (text: string) => boolean
  onRevert?: () => void
}

/** A text box that applies on Enter or when it loses focus, and reverts on Escape. */
export function DraftInput({ label, text, placeholder, problemId, onCommit, onRevert }: DraftInputProps): ReactNode {
  const [draft, setDraft] = useState<{ over: string; typed: string }>()
  // An undo changes `text`, and that ends the draft.
  const shown = draft?.over === text ? draft.typed : text
  const revert = (): void => {
    setDraft(undefined)
    onRevert?.()
  }
  const commit = (): void => {
    if (shown === text) revert()
    else if (onCommit(shown)) setDraft(undefined)
  }
  return (
    <div className="input">
      <input
        aria-label={label}
        aria-invalid={problemId !== undefined}
        aria-describedby={problemId}
        value={shown}
        placeholder={placeholder}
        onChange={({ target }) => setDraft({ over: text, typed: target.value })}
        onBlur={commit}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === 'Enter' && !nativeEvent.isComposing) commit()
          else if (key === 'Escape') revert()
        }}
      />
    </div>
  )
}
