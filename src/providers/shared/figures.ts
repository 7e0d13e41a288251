import { z } from "zod/v3";

// Providers pass on the figures of an API or a gateway unchecked. These admit only what an envelope can hold.

/** A gateway that estimates may give a fraction. The bound keeps sums exact. */
export const tokenCount = z.number().min(0).max(1e12).transform(Math.round);

/** Null for a time after the year 9999, which one in milliseconds would be. */
export const epochSeconds = z.number().min(0).max(253_402_300_799).nullish().catch(null);
