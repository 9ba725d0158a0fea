import { useEffect, useState, type Dispatch, type SetStateAction } from 'react'
import { useWorkspace } from './workspace.js'

const kept = new Map<string, { sessionId: number; value: unknown }>()

/** Like `useState`, but it outlasts indexing the dataset again, which makes each view anew. */
export function useSessionState<Value>(name: string, initial: Value): [Value, Dispatch<SetStateAction<Value>>] {
  const [sessionId] = useState(useWorkspace.getState().sessionId)
  const before = kept.get(name)
  const [value, setValue] = useState(before?.sessionId === sessionId ? (before.value as Value) : initial)
  useEffect(() => void kept.set(name, { sessionId, value }), [name, sessionId, value])
  return [value, setValue]
}
