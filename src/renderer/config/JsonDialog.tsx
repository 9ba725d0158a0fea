import { useEffect, useState, type ReactNode } from 'react'
import { parseConfig } from '../../../engine/config/parse.js'
import type { Config } from '../../../engine/config/schema.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { useLayout } from '../store/layout.js'
import { changeConfig } from '../store/workspace.js'
import { Button, Callout, Dialog } from '../ui/index.js'
import { withNewFieldsLoaded } from './new-fields.js'

export function JsonDialog({ config, onClose }: { config: Config; onClose: () => void }): ReactNode {
  const [opened] = useState(() => JSON.stringify(config, null, 2))
  const [text, setText] = useState(opened)
  const [problem, setProblem] = useState<string>()
  const apply = (): boolean => {
    try {
      changeConfig((before) => withNewFieldsLoaded(before, parseConfig(JSON.parse(text), 'setting')))
      onClose()
      return true
    } catch (error) {
      setProblem(messageOf(error))
      return false
    }
  }
  useEffect(() => {
    useLayout.setState({ applyEditor: apply })
    return () => useLayout.setState({ applyEditor: undefined })
  })
  const edited = text !== opened
  const actions = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" onPress={apply}>
        Apply
      </Button>
    </>
  )
  return (
    <Dialog title="Edit the config as JSON" width={640} holdsWork={edited} onClose={onClose} actions={actions}>
      <textarea
        className="config-json mono"
        aria-label="Config JSON"
        value={text}
        onChange={({ target }) => {
          setText(target.value)
          setProblem(undefined)
        }}
      />
      <div role="alert">{problem && <Callout tone="danger">{problem}</Callout>}</div>
    </Dialog>
  )
}
