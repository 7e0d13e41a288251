/** A line of shell that removes these variables. A name that the shell can't spell would make it an error. */
export function unsetting(names: string[]): string {
  return `unset -v ${names.filter((name) => /^[A-Za-z_]\w*$/.test(name)).join(" ")} 2>/dev/null`;
}
