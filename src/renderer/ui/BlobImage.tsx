import { useLayoutEffect, useRef, type ComponentProps, type ReactNode } from 'react'

/** Shows the bytes of a PNG or JPEG file, and frees them when it goes. */
export function BlobImage({
  bytes,
  alt,
  ...props
}: { bytes: Uint8Array; alt: string } & ComponentProps<'img'>): ReactNode {
  const image = useRef<HTMLImageElement>(null)
  useLayoutEffect(() => {
    const element = image.current
    if (!element) return
    const url = (element.src = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>])))
    return () => {
      // Revoking a URL that is still about to load would log an error.
      element.removeAttribute('src')
      URL.revokeObjectURL(url)
    }
  }, [bytes])
  return <img draggable={false} {...props} ref={image} alt={alt} />
}
