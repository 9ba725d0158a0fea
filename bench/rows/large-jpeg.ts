import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({ title: '12-megapixel JPEGs', form: 'large-jpeg', batchSize: 8, target: 2.4 })
