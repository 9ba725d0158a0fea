import { createRequire } from 'node:module'
import type * as TurboJpeg from '@julusian/jpeg-turbo'
import type * as NativeImage from '@napi-rs/image'
import { guardNative } from '../runtime/thread-gate.js'

const load = createRequire(import.meta.url)

/** An addon that is loaded by its first use, and reached only inside `guardNative`. */
function lazyAddon<Addon>(name: string): <Result>(use: (addon: Addon) => Result) => Result {
  let loaded: Addon | undefined
  return (use) => {
    const addon = (loaded ??= guardNative(() => load(name) as Addon))
    return guardNative(() => use(addon))
  }
}

export const withTurboJpeg = lazyAddon<typeof TurboJpeg>('@julusian/jpeg-turbo')
export const withNativeImage = lazyAddon<typeof NativeImage>('@napi-rs/image')
