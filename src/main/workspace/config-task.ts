export { configFileAt as default } from '../../../engine/config/probe.js'
