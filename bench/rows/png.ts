import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({ title: 'The photos as PNG', form: 'png', target: 1.8 })
