import type { ReactNode } from 'react'
import { useDraft, type Commit } from '../ui/use-draft.js'

interface DraftInputProps {
  label: string
  text: string
  placeholder?: string
  onCommit: Commit
}

/** A text box, and below it the reason why its text was refused. */
export function DraftInput({ label, text, placeholder, onCommit }: DraftInputProps): ReactNode {
  const { inputProps, problem } = useDraft(text, onCommit)
  return (
    <>
      <div className="input">
        <input aria-label={label} placeholder={placeholder} {...inputProps} />
      </div>
      {problem && <p className="setting-problem" {...problem} />}
    </>
  )
}
