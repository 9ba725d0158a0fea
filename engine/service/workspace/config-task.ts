export { configFileAt as default } from '../../config/probe.js'
