import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TuneResult } from '../../../engine/tune/search/types.js'
import { call } from '../ipc.js'
import { showError, showToast } from '../store/index.js'
import { Button, Section } from '../ui/index.js'
import './code.css'

export function Arguments({ result: { paste = '' } }: { result: TuneResult }): ReactNode {
  const copy = (): void =>
    void call('app.copyText', paste).then(
      () => showToast({ tone: 'success', message: 'Copied the arguments' }),
      showError,
    )
  const button = (
    <Button size="small" icon={Copy} onPress={copy}>
      Copy
    </Button>
  )
  return (
    <Section card title="Paste into your DataLoader" actions={button}>
      <code className="code-arguments mono">{paste}</code>
    </Section>
  )
}
