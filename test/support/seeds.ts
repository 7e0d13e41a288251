// A longer search: SEED=7 SCALE=20 npx vitest run test/fuzz
export const seed = Number(process.env.SEED ?? 1);
export const scale = Number(process.env.SCALE ?? 1);

/** fast-check's parameters for a property that usually has this many cases. */
export const runs = (usual: number) => ({ seed, numRuns: Math.ceil(usual * scale) });
