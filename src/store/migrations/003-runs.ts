export const runs = "";
