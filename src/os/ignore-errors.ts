/** Gives the result of `work`, or undefined if it throws. For steps that may fail for any reason without harm. */
export function ignoreErrors<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
