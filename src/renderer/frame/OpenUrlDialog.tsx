import { useState, type ReactNode } from 'react'
import { toggle } from '../store/layout.js'
import { useMachine } from '../store/remote.js'
import { Button, Dialog, TextField } from '../ui/index.js'
import { openPath } from './opening.js'
import './OpenUrlDialog.css'

const FORMS = [
  ['s3://bucket/photos', 'With your AWS settings'],
  ['https://example.com/shard-{00..15}.tar', 'Any web server'],
  ['hf://datasets/owner/name', 'With HF_TOKEN, if private'],
]
const URL_START = /^(s3|hf|https?):\/\/\S/i

const close = (): void => toggle('urlOpen')

export function OpenUrlDialog(): ReactNode {
  const [text, setText] = useState('')
  const machine = useMachine()
  const isUrl = URL_START.test(text.trim())
  const submit = (): void => {
    if (!isUrl) return
    close()
    openPath(text.trim())
  }
  return (
    <Dialog
      title="Open a URL"
      width={520}
      onClose={close}
      actions={
        <>
          <Button onPress={close}>Cancel</Button>
          <Button variant="primary" isDisabled={!isUrl} onPress={submit}>
            Open
          </Button>
        </>
      }
    >
      <TextField
        width="100%"
        label="URL"
        labelPosition="hidden"
        placeholder="A file, folder or pattern in one of these forms"
        autoFocus
        value={text}
        onChange={setText}
        onSubmit={submit}
      />
      <dl className="url-forms">
        {FORMS.map(([form, note]) => (
          <div key={form}>
            <dt>
              <code>{form}</code>
            </dt>
            <dd className="muted">{note}</dd>
          </div>
        ))}
      </dl>
      <p className="url-note muted">
        {machine ? `It is read from ${machine}. ` : ''}A password or signature in the URL is never saved.
      </p>
    </Dialog>
  )
}
