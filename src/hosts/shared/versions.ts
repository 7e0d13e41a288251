/** The oldest version of each host that its driver works with. */
export const OLDEST = { herdr: "0.8.0", tmux: "3.2" };
