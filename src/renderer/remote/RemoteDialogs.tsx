import { useState, type ReactNode } from 'react'
import type { Question } from '../../preload/questions.js'
import { call } from '../ipc.js'
import { useRemote } from '../store/remote.js'
import { showError } from '../store/toasts.js'
import { Button, Callout, Dialog, ProgressBar, TextField } from '../ui/index.js'
import type { Answering } from './answer.js'
import { ConnectDialog } from './ConnectDialog.js'
import { Picker } from './Picker.js'

function SecretDialog({
  machine,
  prompt,
  again,
  onAnswer,
}: Extract<Question, { kind: 'secret' }> & Answering): ReactNode {
  const [text, setText] = useState('')
  const submit = (): void => onAnswer({ text })
  return (
    <Dialog
      title={`Log in to ${machine}`}
      holdsWork={text !== ''}
      onClose={() => onAnswer()}
      actions={
        <>
          <Button onPress={() => onAnswer()}>Cancel</Button>
          <Button variant="primary" onPress={submit}>
            Log in
          </Button>
        </>
      }
    >
      {again && <Callout tone="warning">That was not accepted.</Callout>}
      <div className="remote-form">
        <TextField
          width="100%"
          label={prompt}
          labelPosition="top"
          type="password"
          autoFocus
          value={text}
          onChange={setText}
          onSubmit={submit}
        />
        <p className="muted">This goes to ssh, and is not saved.</p>
      </div>
    </Dialog>
  )
}

/** The question that the main process is asking, if any. */
export function RemoteDialogs(): ReactNode {
  const question = useRemote((state) => state.question)
  if (!question) return null
  const { id } = question
  const onAnswer: Answering['onAnswer'] = (answer) => void call('app.answer', { id, answer }).catch(showError)
  switch (question.kind) {
    case 'connect':
      return <ConnectDialog key={id} {...question} onAnswer={onAnswer} />
    case 'secret':
      return <SecretDialog key={id} {...question} onAnswer={onAnswer} />
    case 'pick':
      return <Picker key={id} {...question} onAnswer={onAnswer} />
    case 'wait':
      return (
        <Dialog
          key={id}
          title={question.title}
          holdsWork
          onClose={() => onAnswer()}
          actions={<Button onPress={() => onAnswer()}>Cancel</Button>}
        >
          <ProgressBar label={question.text} done={0} />
        </Dialog>
      )
  }
}
