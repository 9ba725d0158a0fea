import { openReader, type DatasetDescription } from '../../dataset/description.js'

export interface FindInput {
  description: DatasetDescription
  text: string
}

/** The index of the sample whose key is `text`; or else of the first whose key ends in it, or else contains it. */
export default async function findTask({ description, text }: FindInput): Promise<number | undefined> {
  const reader = await openReader(description)
  const lowerCase = text.toLowerCase()
  let sameName: number | undefined
  let containing: number | undefined
  try {
    for (let index = 0; index < description.length; index++) {
      const key = reader.key(index)
      if (key === text) return index
      if (sameName === undefined && key.endsWith(`/${text}`)) sameName = index
      if (containing === undefined && key.toLowerCase().includes(lowerCase)) containing = index
    }
    return sameName ?? containing
  } finally {
    reader.close?.()
  }
}
