import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({ title: 'Photos with colorJitter', recipe: 'jitter', target: 3 })
