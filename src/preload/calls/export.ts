export const exportCalls = {}
