import type { Field } from '../dataset/sample.js'

export type Media = 'image' | 'audio'

export const MEDIA_FILES: Record<Media, RegExp> = {
  image: /\.(jpe?g|jfif|gif|png|ppm|bmp|pgm|tiff?|webp)$/i,
  audio: /\.(wav|flac|mp3|ogg|oga|opus)$/i,
}

export function mediaOf(fileName: string): Media | undefined {
  return (['image', 'audio'] as const).find((media) => MEDIA_FILES[media].test(fileName))
}

/** `stored` is the column that holds the files, which may say how they are to be decoded. */
export function mediaField(name: string, kind: Media, { upright, sampleRate }: Partial<Field> = {}): Field {
  return kind === 'image'
    ? { name, kind, dtype: 'uint8', shape: [3, null, null], ...(upright && { upright }) }
    : { name, kind, dtype: 'float32', shape: [null, null], ...(sampleRate && { sampleRate }) }
}

export function labelField(name: string, classes?: string[]): Field {
  return { name, kind: 'label', dtype: 'int64', shape: [], ...(classes && { classes }) }
}
