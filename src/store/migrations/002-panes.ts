export const panes = "";
