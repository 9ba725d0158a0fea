import { z } from 'zod'
import { configSchema } from './schema.js'

export function configJsonSchema(): unknown {
  return { ...z.toJSONSchema(configSchema, { io: 'input' }), title: 'Batchscope loader config' }
}
