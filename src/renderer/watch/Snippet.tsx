import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../ipc.js'
import { showError, showToast } from '../store/index.js'
import { IconButton } from '../ui/index.js'

/** A few lines to copy. `name` completes "Copy …". */
export function Snippet({ name, text }: { name: string; text: string }): ReactNode {
  const copied = (): void => showToast({ tone: 'success', message: `Copied ${name}` })
  return (
    <div className="watch-snippet">
      <code>{text}</code>
      <IconButton
        size="small"
        label={`Copy ${name}`}
        icon={Copy}
        onPress={() => void call('app.copyText', text).then(copied, showError)}
      />
    </div>
  )
}
