import { useState, type ReactNode } from 'react'
import type { Config } from '../../../engine/config/schema.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { changeConfig } from '../store/workspace.js'
import { Button, Callout, Dialog } from '../ui/index.js'

export function JsonDialog({ config, onClose }: { config: Config; onClose: () => void }): ReactNode {
  const [text, setText] = useState(() => JSON.stringify(config, null, 2))
  const [problem, setProblem] = useState<string>()
  const apply = (): void => {
    try {
      changeConfig((): unknown => JSON.parse(text))
      onClose()
    } catch (error) {
      setProblem(messageOf(error))
    }
  }
  const actions = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" onPress={apply}>
        Apply
      </Button>
    </>
  )
  return (
    <Dialog title="Edit the config as JSON" width={640} onClose={onClose} actions={actions}>
      <textarea
        className="config-json mono"
        aria-label="Config JSON"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div role="alert">{problem && <Callout tone="danger">{problem}</Callout>}</div>
    </Dialog>
  )
}
