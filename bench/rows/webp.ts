import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({ title: 'The photos as WebP', form: 'webp', target: 1.2 })
