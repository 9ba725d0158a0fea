export { findPython } from '../../hosted/find-python.js'
