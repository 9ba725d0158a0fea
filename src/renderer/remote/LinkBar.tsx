import type { ReactNode } from 'react'
import { call } from '../ipc.js'
import { useRemote } from '../store/remote.js'
import { showError } from '../store/toasts.js'
import { Button, Callout } from '../ui/index.js'
import { disconnect } from './MachineMenu.js'
import { Problem } from './Problem.js'

/** Shown while the other machine is out of reach. */
export function LinkBar(): ReactNode {
  const link = useRemote((state) => state.link)
  if (!link || link.phase === 'connected') return null
  const { machine, phase, error } = link
  const leave = (
    <Button size="small" onPress={disconnect}>
      Disconnect
    </Button>
  )
  const retry = (
    <Button size="small" onPress={() => void call('remote.retry').catch(showError)}>
      Reconnect
    </Button>
  )
  const problem =
    error && error.code !== 'ABORTED' ? error.message : `You are not logged in to ${machine}.\nYour edits are kept.`
  return (
    <div className="offer-bar" role="alert" aria-label="Connection">
      {phase === 'lost' ? (
        <Problem
          message={problem}
          actions={
            <>
              {retry}
              {leave}
            </>
          }
        />
      ) : (
        <Callout tone="warning" actions={leave}>
          {error?.message.split('\n')[0]} Reconnecting… Your edits are kept.
        </Callout>
      )}
    </div>
  )
}
