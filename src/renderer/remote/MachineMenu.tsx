import { Laptop, Plug, Server, ServerOff, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../ipc.js'
import { useRemote } from '../store/remote.js'
import { showError } from '../store/toasts.js'
import { Button, Menu } from '../ui/index.js'
import './remote.css'

const connect = (): void => void call('remote.connect').catch(showError)
export const disconnect = (): void => void call('remote.disconnect').catch(showError)

/** Names the machine that every figure in the window is of. */
export function MachineMenu(): ReactNode {
  const link = useRemote((state) => state.link)
  const name = link?.machine ?? 'This computer'
  const isDown = link && link.phase !== 'connected'
  return (
    <Menu
      actions={[
        { label: 'Connect to a machine…', icon: Plug, run: connect },
        { label: 'Disconnect', icon: Unplug, isDisabled: !link, run: disconnect },
      ]}
    >
      <Button
        variant="quiet"
        size="small"
        className={`machine-button ${link ? (isDown ? 'machine-down' : 'machine-remote') : ''}`}
        icon={link ? (isDown ? ServerOff : Server) : Laptop}
        aria-label={`Machine: ${name}`}
      >
        <span className="truncate" title={name}>
          {name}
        </span>
      </Button>
    </Menu>
  )
}
