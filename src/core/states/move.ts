/** One row of a state table: a status changes only by one of these. */
export interface Move<Status> {
  from: readonly Status[];
  to: Status;
  /** What brings it about. It is shown in docs/architecture.md. */
  when: string;
}

/** Throws unless the move is allowed from that status. Such a move is a bug, so its whole transaction is undone. */
export function requireLegal<Status>(subject: string, status: Status, name: string, { from }: Move<Status>): void {
  if (!from.includes(status))
    throw new Error(`Illegal move: ${subject} is ${status}, and ${name} needs ${from.join(" or ")}.`);
}
