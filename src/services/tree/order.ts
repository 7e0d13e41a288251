/** Sorts as a tree lists: a folder's contents stay together, and file_2 comes before file_10. Ties keep their order. */
export function byPath<Item extends { path: string }>(items: Item[]): Item[] {
  return items
    .map((item) => ({ item, key: item.path.replaceAll("/", " ").replace(/\d+/g, (digits) => rank(digits)) }))
    .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -1 : 1))
    .map(({ item }) => item);
}

function rank(digits: string): string {
  return String(digits.length).padStart(2, "0") + digits;
}
