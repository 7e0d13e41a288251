import { userInfo } from "node:os";
import { type Environment, expandHome } from "../os/environment.js";
import { ignoreErrors } from "../os/ignore-errors.js";

// Any process may start a hook, an agent's too. So nothing that a hook gets comes from the process that started it.

/** From the system's record of the user. A container may have none. */
export function accountVariables(): Environment {
  const user = ignoreErrors(() => userInfo());
  return user ? { HOME: user.homedir || "/", USER: user.username, LOGNAME: user.username } : { HOME: "/" };
}

/** A hook's program and arguments, with each leading `~` filled in. */
export function hookArgv(configured: string[]): string[] {
  const account = accountVariables();
  return configured.map((word) => expandHome(word, account));
}
