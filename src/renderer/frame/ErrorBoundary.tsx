import { Component, type ReactNode } from 'react'
import { serialiseError, type SerialisedError } from '../../../engine/errors/errors.js'
import { ErrorState } from '../ui/index.js'

/** Keeps a fault in one view from blanking the whole window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: SerialisedError }> {
  override state: { error?: SerialisedError } = {}

  static getDerivedStateFromError(error: unknown): { error: SerialisedError } {
    return { error: serialiseError(error) }
  }

  override render(): ReactNode {
    const { error } = this.state
    if (!error) return this.props.children
    return (
      <ErrorState
        title="This part of the window failed"
        error={error}
        onRetry={() => this.setState({ error: undefined })}
      />
    )
  }
}
