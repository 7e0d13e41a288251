import type { Launch } from "./session.js";

/** What orcr adds to a provider's instructions, on every host. `projectFile` is where that reads a project's own. */
export function guidanceOf({ persona, loadsProject }: Launch, projectFile: string): string {
  const project = !loadsProject && `The project's ${projectFile} was not loaded for you. If it has one, read it first.`;
  return [persona, project].filter(Boolean).join("\n\n");
}
