export const checklist = "";
