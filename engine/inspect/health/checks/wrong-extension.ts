import { IMAGE_EXTENSIONS } from '../../../media/image.js'
import type { Check } from './check.js'

const KIND = 'wrong-extension'

export const wrongExtension: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Wrong extensions',
      severity: 'note',
      advice: 'Batchscope and Pillow go by content, so these load. Tools that go by name fail on them.',
    },
  ],
  field({ file, fileName }) {
    const extension = fileName?.slice(fileName.lastIndexOf('.') + 1).toLowerCase()
    if (!file || !extension || !IMAGE_EXTENSIONS.includes(extension) || file.extensions.includes(extension)) {
      return undefined
    }
    return { kind: KIND, message: `The extension is .${extension}, but the content is ${file.format}.` }
  },
}
