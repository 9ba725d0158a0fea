import { Server } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { parseAddress } from '../../../engine/service/calls/address.js'
import type { ConnectQuestion } from '../../preload/questions.js'
import { Button, Dialog, TextField } from '../ui/index.js'
import type { Answering } from './answer.js'
import { Problem } from './Problem.js'

const MOST_OFFERED = 4

function machineOf(address: string): string | undefined {
  try {
    return parseAddress(address).machine
  } catch {
    return undefined
  }
}

export function ConnectDialog({ known, problem, onAnswer, ...given }: ConnectQuestion & Answering): ReactNode {
  const [address, setAddress] = useState(given.address)
  const [typedEngine, setEngine] = useState(given.engine)
  const machine = machineOf(address)
  const engine = typedEngine ?? known.find(({ name }) => name === machine)?.engine ?? ''
  const submit = (): void => void (address.trim() && onAnswer({ text: address.trim(), engine }))
  const others = known.filter(({ name }) => name !== machine).slice(0, MOST_OFFERED)
  const choose = (name: string): void => {
    setAddress(name)
    setEngine(undefined)
  }
  return (
    <Dialog
      title="Connect to a machine"
      width={520}
      onClose={() => onAnswer()}
      actions={
        <>
          <Button onPress={() => onAnswer()}>Cancel</Button>
          <Button variant="primary" isDisabled={!address.trim()} onPress={submit}>
            Connect
          </Button>
        </>
      }
    >
      {problem && (
        <div role="alert">
          <Problem message={problem} />
        </div>
      )}
      <div className="remote-form">
        <TextField
          width="100%"
          label="Host"
          labelPosition="top"
          placeholder="user@host:port/path, or a Host of your ssh config"
          autoFocus
          value={address}
          onChange={setAddress}
          onSubmit={submit}
        />
        <p className="muted">Your own ssh logs in, with your keys, config and jump hosts.</p>
        {others.length > 0 && (
          <div className="remote-known" role="group" aria-label="Recent machines">
            {others.map(({ name }) => (
              <Button key={name} size="small" icon={Server} onPress={() => choose(name)}>
                {name}
              </Button>
            ))}
          </div>
        )}
      </div>
      <div className="remote-form">
        <TextField
          width="100%"
          label="Engine"
          labelPosition="top"
          placeholder="batchscope, on the PATH"
          value={engine}
          onChange={setEngine}
          onSubmit={submit}
        />
        <p className="muted">
          In a conda or virtual environment, give what <code>which batchscope</code> prints there.
        </p>
      </div>
    </Dialog>
  )
}
