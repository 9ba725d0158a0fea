import { Fragment, type ReactNode } from 'react'
import { plural } from '../../../../engine/errors/wording.js'
import type { RunRecord } from '../../../../engine/service/tune/history.js'

/** A narrow column breaks it between settings where it can. */
export function RunSettings({ batchSize, workers, prefetch, cache, device }: RunRecord['settings']): ReactNode {
  const extras = [cache !== 'none' && `${cache} cache`, device === 'webgpu' && 'WebGPU'].filter(Boolean)
  return [`batch ${batchSize}`, plural(workers, 'worker'), `prefetch ${prefetch}`, ...extras].map((part, at, all) => (
    <Fragment key={at}>
      {at > 0 && ' '}
      <span className="tune-phrase">{at < all.length - 1 ? `${part},` : part}</span>
    </Fragment>
  ))
}
