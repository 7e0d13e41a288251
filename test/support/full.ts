/** Whether to run what is too slow for CI too. */
export const FULL = process.env.CONFORMANCE === "full";
